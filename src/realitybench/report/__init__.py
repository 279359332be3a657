"""Static HTML from run folders: each run's report.html, and a site that ranks several runs."""

from realitybench.report.site import write_run_report, write_site

__all__ = ["write_run_report", "write_site"]
