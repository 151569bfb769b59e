"""The process that judges for the server, and the thread that keeps one running."""
