"""The equations of docs/method.md, one set at a time, for complete studies that share no samples."""

import numpy as np
from scipy import optimize, special, stats


def as_z(t, df):
    return np.sign(t) * stats.norm.isf(stats.t.sf(np.abs(t), df))


class Transcription:
    def __init__(self, scores):
        self.beta, self.s, self.df = (
            table.to_numpy() for table in (scores.effects, scores.errors, scores.df)
        )
        self.levels, self.studies = scores.levels.to_numpy(), range(scores.z.shape[1])
        self.bright = self.levels >= np.median(self.levels, axis=0)
        self.d = np.array([study.df for study in scores.noise])
        self.r = [study.residuals.astype(float) for study in scores.noise]
        self.net_r = [r - (s @ r / len(s)) / s[:, None] for r, s in zip(self.r, self.s.T, strict=True)]
        self.T = np.cov(self.beta.T, bias=True) - np.diag(np.mean(self.s**2, axis=0))

    def noise(self, x, k, residuals, rho=0.1, d0=2):
        """V of a sum in which each gene's unit noise has the weight x."""
        prior = (1 - rho) * np.sum(x**2) + rho * np.sum(np.abs(x)) ** 2
        return (self.d[k] * np.sum((x @ residuals[k]) ** 2) + d0 * prior) / (self.d[k] + d0)

    def estimate(self, w):
        """a, m, the variances of a and of a − m, the df, and the covariance between studies."""
        w = w / np.abs(w).sum()
        halves = [[self.beta[self.bright[:, k] == it, k].mean() for it in (0, 1)] for k in self.studies]
        m = np.array([w @ np.take(halves[k], self.bright[:, k].astype(int)) for k in self.studies])
        noise, net = (
            np.array([self.noise(w * self.s[:, k], k, r) for k in self.studies]) for r in (self.r, self.net_r)
        )
        drawing = self.T * np.sum(w**2)
        v, net = noise + np.diag(drawing), net + np.diag(drawing)
        return w @ self.beta, m, v, net, (self.d + 2) * v / noise, np.diag(noise) + drawing

    def each_way(self, w):
        a, m, v, net, df, _ = self.estimate(w)
        return [as_z(np.minimum(sign * a / v**0.5, sign * (a - m) / net**0.5), df) for sign in (1, -1)]

    def by_study(self, w):
        return 2 * stats.norm.sf(np.maximum(np.maximum(*self.each_way(w)), 0))

    def pooled(self, w):
        a, m, v, _, df, C = self.estimate(w)
        u, centring = 1 / v, np.eye(len(a)) - (1 / v) / np.sum(1 / v)
        excess = u @ (centring @ a) ** 2 - u @ np.diag(centring @ C @ centring.T)
        between = max(excess, 0) / (u.sum() - u @ u / u.sum())
        c = 1 / (v + between) / np.sum(1 / (v + between))
        parts = np.abs(c * (C @ c)) / np.abs(c * (C @ c)).sum()
        one = 1 / np.sum(parts / df)
        many = one / np.sqrt(parts @ parts)
        variance = c @ C @ c * (stats.t.ppf(0.975, one) / stats.t.ppf(0.975, many)) ** 2 + between * c @ c
        f = np.sqrt(between * c @ c / variance)
        nearest = np.clip(0, *sorted([c @ a, c @ (a - m)]))
        return 2 * stats.t.sf(abs(nearest) / variance**0.5, 1 / ((1 - f) / many + f / (len(a) - 1)))

    def differs(self, w):
        a, m, v, _, _, C = self.estimate(w)
        u, centring = 1 / v, np.eye(len(a)) - (1 / v) / np.sum(1 / v)
        D = centring @ C @ centring.T
        of_noise = centring @ (C - self.T * np.sum(w**2) / np.abs(w).sum() ** 2) @ centring.T
        df, statistics = (self.d + 2) * (np.diag(D) / np.diag(of_noise)) ** 2, []
        for start in (a, a - m):
            moved = np.clip(u @ start / u.sum(), np.minimum(a, a - m), np.maximum(a, a - m))
            statistics.append(u * np.diag(D) @ as_z(centring @ moved / np.diag(D) ** 0.5, df) ** 2)
        roots = np.linalg.eigvals(np.diag(u) @ D).real
        return stats.chi2.sf(
            min(statistics) * roots.sum() / (roots @ roots), roots.sum() ** 2 / (roots @ roots)
        )

    def replicates(self, w, needed):
        *_, C = self.estimate(w)
        found = []
        for z in self.each_way(w):
            rest = np.argsort(-z)[needed - 1 :]
            sds = np.sqrt(np.diag(C))
            scale = max((C / np.outer(sds, sds))[np.ix_(rest, rest)].sum() / len(rest), 1)
            found.append(stats.chi2.sf(-2 * stats.norm.logsf(z[rest]).sum() / scale, 2 * len(rest) / scale))
        return found

    def discordant(self, members):
        """`members` is a mask of genes."""
        up, down = self.each_way(1.0 * members)
        n, weaker = len(up) - 1, min(up.max(), down.max())
        q = min(np.sum(np.maximum(side, 0) ** 2) for side in (up, down))
        gail_simon = (
            sum(stats.binom.pmf(h, n, 0.5) * stats.chi2.sf(q, h) for h in range(1, n + 1)) if q else 1
        )
        whole = simes(min(n * stats.norm.sf(weaker), 1), gail_simon, 0.5)
        return min(simes(self.gene_by_gene(members), whole, 0.2), 1)

    def gene_by_gene(self, members):
        shift = np.array([np.median(self.beta[self.bright[:, k], k]) for k in self.studies])
        z = [
            as_z(np.minimum(sign * self.beta, sign * (self.beta - shift)) / self.s, self.df)
            for sign in (1, -1)
        ]
        gates = [special.expit(1.7 * (side - 1.5)) for side in z]
        up, down = (g * side - 1.7 * g * (1 - g) for g, side in zip(gates, z, strict=True))
        raw = np.minimum(up.sum(axis=1), down.sum(axis=1))
        evidence = diminished(raw)
        slopes = np.where((up.sum(axis=1) < down.sum(axis=1))[:, None], gates[0], -gates[1])
        slopes = slopes / (1 + np.maximum(raw, 0)[:, None] / 2) * members[:, None]
        noise = np.array([self.noise(slopes[:, k], k, self.net_r, 0.05, 4) for k in self.studies])

        level = (self.levels - self.levels.mean(axis=0)).mean(axis=1)
        quarters = np.searchsorted(np.quantile(level, [0.25, 0.5, 0.75], method="lower"), level)
        pools = [(evidence[quarters == it], np.sum(members[quarters == it])) for it in range(4)]
        with_replacement = sum(n * pool.var() for pool, n in pools)
        sampling = sum(n * (1 - n / len(pool)) * pool.var() for pool, n in pools)
        extra = max(noise.sum() - min(np.sum(slopes**2), sampling), 0)
        excess = evidence[members].sum() - max(sum(n * pool.mean() for pool, n in pools), 0)
        tail = saddlepoint(pools, excess, extra, sampling / with_replacement)
        df = (sampling + extra) ** 2 / np.sum(noise**2 / (self.d + 4))

        responsive = self.responsive(up, down, evidence, members)
        return max(stats.t.sf(tail, df), min(responsive, responsive**3 / 0.05**2))

    def responsive(self, up, down, evidence, members):
        own = np.maximum(up, 0) - np.maximum(down, 0)
        total = np.abs(own).sum(axis=1)

        def pvalue(opposed, possible):
            surplus = (opposed - min(opposed.sum() / possible.sum(), 0.5) * possible)[members]
            return stats.norm.sf(surplus.sum() / np.sqrt(surplus @ surplus))

        among_all = diminished(np.minimum(total / 2, total - np.abs(own).max(axis=1)))
        found = [pvalue(np.maximum(evidence, 0), among_all)]
        for k in self.studies:
            rest = own.sum(axis=1) - own[:, k]
            possible = diminished(np.minimum(np.abs(own[:, k]), np.abs(rest)))
            found.append((len(self.studies) - 1) * pvalue(possible * (own[:, k] * rest < 0), possible))
        return min(found)


def diminished(x):
    return np.where(x > 0, 2 * np.log1p(np.abs(x) / 2), x)


def simes(first, second, weight):
    return min(first / (1 - weight), second / weight, max(first, second))


def saddlepoint(pools, excess, extra, narrowing):
    """Barndorff-Nielsen's r* for draws from each pool plus normal noise, narrowed as without replacement."""

    def cumulants(tilt):
        found = np.array([tilt**2 / 2, tilt, 1]) * extra / narrowing
        for pool, n in pools:
            x = pool - pool.mean()
            p = special.softmax(tilt * x)
            found += n * np.array([special.logsumexp(tilt * x, b=1 / len(x)), p @ x, p @ x**2 - (p @ x) ** 2])
        return found

    tilt = optimize.brentq(lambda it: cumulants(it)[1] - excess, -200, 200)
    K, _, curvature = cumulants(tilt)
    r, u = np.sign(tilt) * np.sqrt(2 * (tilt * excess - K) / narrowing), tilt * np.sqrt(curvature / narrowing)
    return r + min(np.log(u / r) / r, 0.5)
