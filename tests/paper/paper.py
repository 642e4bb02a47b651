"""The paper's mixture in plain NumPy, formula by formula, as a reference for the fast one."""

from itertools import product

import numpy as np

from pydes.paper.parameters import Parameters


def densities(z, parameters):
    """Genes x studies x (null, up, down). A study that did not measure a gene gives 1."""
    means = np.column_stack([np.zeros(z.shape[1]), parameters.means])
    variances = np.column_stack([np.ones(z.shape[1]), parameters.variances])
    normal = np.exp(-((z[:, :, None] - means) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    return np.where(np.isnan(normal), 1.0, normal)


def em_step(z, parameters, least_mean=0.0, least_variance=0.0):
    """The log-likelihood of `parameters`, and their update."""
    lam, rho = parameters.classes[:3].sum(), parameters.states
    pi = parameters.classes[:3] / lam
    phi, measured = densities(z, parameters), ~np.isnan(z)[:, :, None]

    by_study = (rho * phi).sum(axis=2)
    f_ci, f_cc = by_study.prod(axis=1), pi * phi.prod(axis=1)
    f = lam * f_cc.sum(axis=1) + (1 - lam) * f_ci
    omega_xi = lam * f_cc / f[:, None]
    not_omega = (1 - lam) * f_ci / f
    not_omega_eta = not_omega[:, None, None] * rho * phi / by_study[:, :, None] * measured

    weights = ((omega_xi[:, None, :] + not_omega_eta) * measured)[:, :, 1:]
    values, signs = np.nan_to_num(z)[:, :, None], np.array([1, -1])
    means = signs * np.maximum(signs * (weights * values).sum(axis=0) / weights.sum(axis=0), least_mean)
    variances = (weights * (values - means) ** 2).sum(axis=0) / weights.sum(axis=0)
    updated = Parameters(
        classes=np.append(omega_xi.mean(axis=0), not_omega.mean()),
        states=not_omega_eta.sum(axis=0) / not_omega_eta.sum(axis=(0, 2))[:, None],
        means=means,
        variances=np.maximum(variances, least_variance),
    )
    return np.log(f).sum(), updated


def fit(z, parameters, tolerance=1e-4, **bounds):
    previous = -np.inf
    while True:
        log_likelihood, updated = em_step(z, parameters, **bounds)
        if log_likelihood - previous < tolerance:
            return log_likelihood, parameters
        previous, parameters = log_likelihood, updated


def pattern_weights(z, parameters):
    """All 3^K patterns of states, and each gene's joint density with each of them."""
    studies = np.arange(z.shape[1])
    patterns = np.array(list(product(range(3), repeat=len(studies))))
    prior = parameters.classes[3] * parameters.states[studies, patterns].prod(axis=1)
    for state in range(3):
        prior[(patterns == state).all(axis=1)] += parameters.classes[state]
    return patterns, prior * densities(z, parameters)[:, studies, patterns].prod(axis=2)


def shows(event, patterns, measured):
    """Genes x patterns: whether the pattern makes the event, in the studies that measured the gene."""
    ups, downs = (measured.astype(int) @ (patterns == state).T for state in (1, 2))
    up, down = (count == measured.sum(axis=1, keepdims=True) for count in (ups, downs))
    discordant = np.minimum(ups, downs) >= event.min_each
    return {"discordant": discordant, "concordant": up | down, "up": up, "down": down}[event.name]


def random_parameters(n_studies, rng):
    return Parameters(
        classes=rng.dirichlet([6, 3, 3, 6]),
        states=rng.dirichlet([8, 4, 4], n_studies),
        means=rng.uniform(2, 3.5, (n_studies, 2)) * [1, -1],
        variances=rng.uniform(1, 2, (n_studies, 2)),
    )


def draw(parameters, n_genes, rng, missing=0.0):
    """z-scores from the model. The first two studies measure every gene."""
    studies = np.arange(len(parameters.states))
    kind = rng.choice(4, (n_genes, 1), p=parameters.classes)
    own = np.column_stack([rng.choice(3, n_genes, p=shares) for shares in parameters.states])
    state = np.where(kind == 3, own, kind)
    means = np.column_stack([0 * studies, parameters.means])[studies, state]
    variances = np.column_stack([1 + 0 * studies, parameters.variances])[studies, state]
    z = rng.normal(means, np.sqrt(variances))
    z[:, 2:][rng.random(z[:, 2:].shape) < missing] = np.nan
    return z
