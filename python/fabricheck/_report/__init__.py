"""Draws the figures of a result with matplotlib, and its page with Jinja2."""
