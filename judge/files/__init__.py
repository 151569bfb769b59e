"""Reading and naming files: text, YAML, and trees that are known by their content."""
