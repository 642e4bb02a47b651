# Draws with ggplot2 the figures that the core describes. Their parts are listed in pydes/pl/figures/kinds.py.

#' @importFrom ggplot2 .data aes after_scale ggplot
drawFigure <- function(figure, file = NULL, width = 7, height = 5) {
    draw <- switch(figure$kind, Grid = drawGrid, Intervals = drawIntervals, Chart = drawChart)
    words <- function(text, width) if (isTRUE(nzchar(text))) wrapped(text, width)
    plot <- draw(figure) + ggplot2::labs(
        title = words(figure$title, 45), subtitle = words(figure$subtitle, 55),
        x = words(figure$x_label, 55), y = words(figure$y_label, 55), caption = words(figure$caption, 72)
    )
    keyed <- if (is.null(figure$scale)) list(colour = figure$key) else list(fill = figure$scale$label)
    plot <- plot + ggplot2::labs(!!!lapply(keyed, words, 18))
    if (is.null(file)) {
        return(plot)
    }
    if (!isTRUE(grepl("\\.(pdf|svg|eps|png|tiff?)$", file, ignore.case = TRUE))) {
        refuse("The file ", dQuote(file, FALSE), " must end in .pdf, .svg, .eps, .png or .tiff.")
    }
    # ggsave() needs svglite for .svg, its older versions do not know .tif, and postscript() cannot blend.
    extension <- tolower(sub(".*\\.", "", file))
    device <- switch(extension, svg = grDevices::svg, eps = grDevices::cairo_ps, tif = "tiff")
    ggplot2::ggsave(path.expand(file), plot, device, width = width, height = height, bg = "white")
    invisible(plot)
}

textSize <- 2.3 # mm, as on the axes

figureTheme <- function(figure) {
    ggplot2::theme_minimal(8) + ggplot2::theme(
        axis.text = ggplot2::element_text(colour = "black", lineheight = 0.8),
        axis.text.y.right = ggplot2::element_text(hjust = 0),
        axis.ticks.x = if (figure$kind != "Grid") ggplot2::element_line(linewidth = 0.3),
        axis.ticks.y = if (figure$kind == "Chart") ggplot2::element_line(linewidth = 0.3),
        plot.title = ggplot2::element_text(size = 8, face = "bold"),
        plot.caption = ggplot2::element_text(colour = figure$palette$muted, hjust = 0),
        plot.title.position = "plot",
        plot.caption.position = "plot",
        panel.grid = ggplot2::element_blank(),
        legend.position = "bottom",
        legend.key.height = ggplot2::unit(3, "mm"),
        legend.title = ggplot2::element_text(vjust = 1, margin = ggplot2::margin(r = 6))
    )
}

# Breaks lines after a space, _, / or -, and within a word only if it fills a whole line.
wrapped <- function(texts, width = 30) {
    # R's pdf() has none of these three signs.
    texts <- gsub("\u2265", ">=", gsub("\u2264", "<=", gsub("\u2212", "-", texts)))
    texts <- gsub("[[:cntrl:]]", " ", texts)
    line <- sprintf("(.{1,%d}$|.{1,%d}[ _/-]|.{%d})", width, width - 1, width)
    sub("\n$", "", gsub(" \n", "\n", gsub(line, "\\1\n", texts, perl = TRUE)))
}

asFrame <- function(table) if (!is.null(table)) plainFrame(asLongDataFrame(table))

# An axis whose levels are the result's own names, and whose labels are those for readers.
labelledBy <- function(levels, labels) function(shown) labels[match(shown, levels)]

# The first column names the rows, as a factor whose levels run from the bottom up.
rowsOf <- function(figure) {
    rows <- asFrame(figure$rows)
    names <- make.unique(attr(figure$rows, "rows") %||% as.character(seq_len(nrow(rows))))
    key <- stats::setNames(list(factor(names, rev(names))), attr(figure$values %||% figure$rows, "axes")[1])
    columns <- c(key, rows)
    list2DF(columns[!duplicated(names(columns))])
}

rowAxis <- function(rows, ...) {
    width <- max(30, nchar(rows$label) %/% 2.5) # at most three lines
    ggplot2::scale_y_discrete(
        breaks = if (any(nzchar(rows$label))) levels(rows[[1]]),
        labels = labelledBy(rows[[1]], wrapped(rows$label, width)), ...
    )
}

# The texts beside the rows, as a second axis. ggplot2 gives a discrete one no labels of its own before 4.0.
besideRows <- function(figure, rows) {
    if (length(figure$beside) == 0) {
        return(NULL)
    }
    joined <- function(texts) {
        texts <- wrapped(texts[nzchar(texts)])
        isLong <- length(texts) > 1 && sum(nchar(texts)) > 22
        if (isLong) paste0(toString(texts[-length(texts)]), "\n", texts[length(texts)]) else toString(texts)
    }
    labels <- labelledBy(rows[[1]], apply(list2DF(c(figure$beside)), 1, joined))
    cartesian <- ggplot2::coord_cartesian()
    coordinates <- ggplot2::ggproto(NULL, cartesian, setup_panel_params = function(self, ...) {
        panel <- ggplot2::ggproto_parent(cartesian, self)$setup_panel_params(...)
        second <- panel$y.sec
        panel$y.sec <- ggplot2::ggproto(NULL, second, get_labels = function(self, breaks) labels(breaks))
        panel
    })
    list(coordinates, ggplot2::guides(y.sec = ggplot2::guide_axis(title = NULL)))
}

shadeScale <- function(scale, palette) {
    ggplot2::scale_fill_gradientn(
        colours = scale$colours, na.value = palette$missing, limits = c(scale$low, scale$high),
        breaks = seq(scale$low, scale$high, length.out = 3), labels = wrapped(scale$ticks),
        oob = function(x, range) pmin(pmax(x, range[1]), range[2])
    )
}

groupScale <- function(figure) {
    ggplot2::scale_colour_manual(
        values = unname(unlist(figure$colours)), limits = names(figure$colours), labels = wrapped,
        guide = if (is.null(figure$key)) "none" else ggplot2::guide_legend(override.aes = list(size = 1.5))
    )
}

# Points, coloured by their group or filled by their shade. `place` maps them to the axes.
pointLayers <- function(figure, place, position = "identity") {
    layer <- function(styles, mapping, ...) {
        shapes <- c(circle = 21, square = 22, diamond = 23, cross = 4)
        mark <- aes(shape = I(shapes[.data$shape]), size = I(.data$size / 2.4), alpha = I(.data$opacity))
        chosen <- function(points) points[points$style %in% styles, ]
        ggplot2::geom_point(aes(!!!place, !!!mark, !!!mapping), chosen, position = position, ...)
    }
    if (!is.null(figure$scale)) {
        return(list(
            layer("filled", aes(fill = .data$shade), colour = "transparent", stroke = 0),
            layer("ringed", aes(fill = .data$shade), stroke = 0.3),
            shadeScale(figure$scale, figure$palette)
        ))
    }
    list(
        layer("hollow", aes(colour = .data$group), fill = "white", stroke = 0.4, show.legend = FALSE),
        layer("filled", aes(colour = .data$group, fill = after_scale(.data$colour)), stroke = 0.4)
    )
}

guideLine <- function(geom, figure, ...) {
    geom(..., colour = figure$palette$muted, linetype = 2, linewidth = 0.3)
}

drawGrid <- function(figure) {
    if (length(attr(figure$values, "rows") %||% unlist(figure$values)) == 0) {
        return(ggplot() + figureTheme(figure))
    }
    rows <- rowsOf(figure)
    columns <- factor(names(figure$values), names(figure$values))
    axes <- attr(figure$values, "axes")
    cellsOf <- function(table, otherwise) unlist(table, use.names = FALSE) %||% otherwise
    cells <- list2DF(lapply(rows, rep, length(columns)))
    cells[[axes[2]]] <- rep(columns, each = nrow(rows))
    cells$value <- cellsOf(figure$values)
    cells$direction <- cellsOf(figure$dots, 0)
    cells$thin <- cellsOf(figure$thin, FALSE)
    cells$text <- cellsOf(figure$texts, "")
    ggplot(cells, aes(.data[[axes[2]]], .data[[axes[1]]])) +
        cellLayers(figure, rows) +
        besideBlocks(figure, nrow(rows), length(columns)) +
        besideRows(figure, rows) +
        shadeScale(figure$scale, figure$palette) +
        ggplot2::scale_x_discrete(
            breaks = if (length(figure$columns) > 0) levels(columns),
            labels = labelledBy(columns, wrapped(figure$columns)), expand = c(0, 0.5),
            guide = ggplot2::guide_axis(angle = if (length(columns) > 12) 90 else 45, check.overlap = TRUE)
        ) +
        rowAxis(rows, position = if (is.null(figure$block_names)) "left" else "right", expand = c(0, 0.5)) +
        figureTheme(figure)
}

cellLayers <- function(figure, rows) {
    side <- quote(1 - .data$thin / 2)
    dark <- figure$palette$dark * figure$scale$high
    text <- aes(label = wrapped(.data$text), colour = I(ifelse(abs(.data$value) > dark, "white", "black")))
    starts <- rows[[1]][c(FALSE, rows$block[-1] != rows$block[-nrow(rows)])]
    dotted <- function(all) all[all$direction != 0, ]
    outline <- function(...) ggplot2::geom_tile(..., colour = figure$palette$ink, fill = NA)
    list(
        ggplot2::geom_tile(aes(fill = .data$value, width = !!side, height = !!side)),
        ggplot2::geom_point(data = dotted, shape = 21, fill = "white", stroke = 0.3),
        ggplot2::geom_text(text, \(all) all[nzchar(all$text), ], size = textSize),
        outline(data = \(all) all[all$thin, ], width = 0.5, height = 0.5, linewidth = 0.1),
        outline(
            data = \(all) all[all[[names(rows)[1]]] %in% starts, ], width = 1, height = 0, linewidth = 0.25,
            position = ggplot2::position_nudge(y = 0.5)
        )
    )
}

# The names of the blocks, and left of them the tree.
besideBlocks <- function(figure, nRows, nColumns) {
    if (is.null(figure$block_names)) {
        return(NULL)
    }
    edge <- 0.5 - 0.07 * nColumns
    name <- aes(0.5 - 0.01 * nColumns, nRows - .data$row, label = .data$block)
    branch <- aes(edge - 0.2 * nColumns * .data$height, nRows - .data$row, group = .data$merge)
    names <- asFrame(figure$block_names)
    list(
        ggplot2::geom_text(name, names, size = textSize, hjust = 1, check_overlap = TRUE),
        ggplot2::expand_limits(x = edge),
        if (!is.null(figure$tree)) ggplot2::geom_path(branch, asFrame(figure$tree), linewidth = 0.1)
    )
}

drawIntervals <- function(figure) {
    rows <- rowsOf(figure)
    marks <- asFrame(figure$points)
    points <- merge(cbind(rows, row = seq_len(nrow(rows)) - 1), marks, by = "row", all.x = TRUE)
    interval <- aes(xmin = .data$low, xmax = .data$high, colour = .data$group)
    ggplot(points, aes(.data$x, .data[[names(rows)[1]]])) +
        ggplot2::geom_blank() +
        guideLine(ggplot2::geom_vline, figure, xintercept = figure$reference) +
        ggplot2::geom_linerange(interval, withInterval) +
        pointLayers(figure, aes()) +
        besideRows(figure, rows) +
        ggplot2::expand_limits(x = figure$x_limits) +
        groupScale(figure) +
        rowAxis(rows) +
        figureTheme(figure)
}

withInterval <- function(table) table[!is.na(table$low), ]

drawChart <- function(figure) {
    tables <- lapply(figure[c("points", "lines", "bars", "boxes")], function(table) {
        table <- asFrame(table)
        if (!is.null(table)) {
            table$panel <- factor(table$panel, names(figure$panels))
            if (length(figure$ticks) > 0) {
                table$x <- factor(figure$ticks[table$x + 1], figure$ticks)
            }
        }
        table
    })
    ggplot(tables$points %||% tables$lines %||% tables$bars) +
        chartLayers(figure, tables) +
        lapply(figure$horizontal, \(y) guideLine(ggplot2::geom_hline, figure, yintercept = y)) +
        lapply(figure$vertical, \(x) guideLine(ggplot2::geom_vline, figure, xintercept = x)) +
        list(
            if (figure$diagonal) guideLine(ggplot2::geom_abline, figure, slope = 1, intercept = 0),
            if (!is.null(figure$x_limits)) ggplot2::expand_limits(x = figure$x_limits),
            if (!is.null(figure$y_limits)) ggplot2::expand_limits(y = figure$y_limits),
            if (length(figure$panels) > 0) chartPanels(figure$panels),
            chartAxis(figure$ticks, tables$lines$x)
        ) +
        groupScale(figure) +
        figureTheme(figure)
}

chartLayers <- function(figure, tables) {
    inGroups <- aes(.data$x, colour = .data$group, group = .data$group)
    interval <- aes(!!!inGroups, ymin = .data$low, ymax = .data$high)
    bar <- aes(xmin = .data$left, xmax = .data$right, ymin = 0, ymax = .data$y)
    box <- aes(!!!interval, lower = .data$lower, middle = .data$middle, upper = .data$upper)
    band <- aes(!!!interval, fill = after_scale(.data$colour))
    label <- aes(.data$x, .data$y, label = .data$label)
    position <- if (is.null(tables$boxes)) "identity" else ggplot2::position_jitter(0.2, 0, seed = 1)
    ifAny <- function(table, layer) if (NROW(table) > 0) layer
    banded <- withInterval(tables$lines)
    labelled <- function(points) points[nzchar(points$label), ]
    list(
        ifAny(tables$bars, ggplot2::geom_rect(bar, tables$bars, fill = figure$palette$faint)),
        ifAny(tables$boxes, ggplot2::geom_boxplot(box, tables$boxes, "identity", width = 0.6, fill = NA)),
        ifAny(banded, ggplot2::geom_ribbon(band, banded, alpha = 0.15, linetype = 0)),
        ifAny(tables$lines, ggplot2::geom_path(aes(!!!inGroups, y = .data$y), tables$lines, na.rm = TRUE)),
        ifAny(withInterval(tables$points), ggplot2::geom_linerange(interval, withInterval, linewidth = 0.3)),
        ifAny(tables$points, pointLayers(figure, aes(.data$x, .data$y), position)),
        ifAny(labelled(tables$points), ggplot2::geom_text(label, labelled, size = textSize, vjust = -0.7))
    )
}

chartPanels <- function(panels) {
    titles <- vapply(strsplit(unlist(panels), "\n"), \(lines) paste(wrapped(lines), collapse = "\n"), "")
    ggplot2::facet_wrap("panel", scales = "free_y", labeller = ggplot2::as_labeller(titles))
}

chartAxis <- function(ticks, x) {
    if (length(ticks) > 0) {
        guide <- ggplot2::guide_axis(angle = if (sum(nchar(ticks)) > 40) 90, check.overlap = TRUE)
        ggplot2::scale_x_discrete(labels = wrapped, guide = guide)
    } else if (length(x) > 0 && all(x %% 1 == 0)) {
        ggplot2::scale_x_continuous(breaks = \(limits) unique(round(pretty(limits))))
    }
}
