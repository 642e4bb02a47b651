# Where git makes no symbolic links, as on Windows, the links to the core are small text files.
# This puts copies in their place. pkgbuild runs it before a build, and so do remotes and pak.
for (name in c("pydes", "pyproject.toml")) {
    link <- file.path("inst", "python", name)
    source <- file.path("..", name)
    if (file.exists(source) && !nzchar(Sys.readlink(link))) {
        unlink(link, recursive = TRUE)
        stopifnot(file.copy(source, dirname(link), recursive = TRUE))
    }
}
