"""Static HTML from run folders: each run's report.html, and a site that ranks several runs."""
