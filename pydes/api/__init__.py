"""The public verbs and their result classes, which join the numerical parts to files and plots."""
