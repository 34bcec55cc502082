"""The pages' HTML, style and scripts, served as they are."""
