"""The sound rules: `seeing` reads the picture without the task, and `judging` holds it to one."""
