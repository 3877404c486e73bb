"""Zone files: exports from any panel or typed by hand coming in, and files for BIND going out."""
