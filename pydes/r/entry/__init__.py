"""What the R package calls: it starts a `Job`, and polls it for progress, warnings and the result."""

from pydes.r.entry.job import Job

__all__ = ["Job"]
