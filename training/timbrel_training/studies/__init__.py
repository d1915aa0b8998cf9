"""The two papers' analyses, on one engine for resampling, tuning and comparing."""
