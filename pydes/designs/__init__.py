"""From a sample sheet and the user's words to one design matrix and one contrast vector a study."""
