"""Drawing a package's statement, in LaTeX, Markdown or HTML, as a part of a page."""
