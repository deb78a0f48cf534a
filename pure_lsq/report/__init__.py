"""Plain values in; text, Markdown, LaTeX, HTML, JSON, CSV and plots out."""
