"""Every guard on a study: what is refused, and what is doubted."""
