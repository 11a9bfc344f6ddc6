"""What does the work of a task, and how it is confined."""
