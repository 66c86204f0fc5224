"""The plots draw the right numbers, whatever the size and scale of the data."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from helpers import (
    FitError,
    data_path,
    fit_curve,
    fit_distribution,
    likelihood_grid,
    log_likelihood,
    maximize,
    plot_fit,
    plot_likelihood,
    plot_qq,
    plot_residuals,
)

pytestmark = pytest.mark.filterwarnings("error")

X = np.arange(12.0)
Y = 3 * X + 7 + np.random.default_rng(0).normal(0, 2, 12)


@pytest.fixture(autouse=True)
def close_figures():
    plt.switch_backend("agg")
    plt.close("all")  # those of whatever ran before
    yield
    plt.close("all")


def line(x, a, b):
    return a * x + b


def bars(ax):
    """Centres, heights and widths."""
    return np.array([(p.get_center()[0], p.get_height(), p.get_width()) for p in ax.patches]).T


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def normal_grid(n=100):
    data = np.random.default_rng(1).normal(0, 1, n)
    axes = {"mu": np.linspace(-0.5, 0.5, 41), "sigma": np.linspace(0.6, 1.5, 31)}
    return data, likelihood_grid(log_likelihood("normal", data), **axes)


def test_the_curve_and_its_bands_agree_with_statsmodels():
    ax = plot_fit(fit_curve(line, X, Y), band=" Both", level=0.9)
    x, curve = ax.lines[1].get_data()
    truth = sm.OLS(Y, sm.add_constant(X)).fit().get_prediction(sm.add_constant(x))
    assert curve == pytest.approx(truth.predicted_mean)
    for band, of_observation in zip(ax.collections, (True, False), strict=True):
        heights = band.get_paths()[0].vertices[:, 1]
        ends = truth.conf_int(obs=of_observation, alpha=0.1)
        assert (heights.min(), heights.max()) == pytest.approx((ends.min(), ends.max()))
    assert legend(ax) == ["data", "fit", "90% prediction band", "90% confidence band"]


def test_error_bars_are_drawn_and_scale_the_residuals():
    fit = fit_curve(line, X, Y, yerr=0.5)
    assert plot_fit(fit).collections[0].get_segments()[0][:, 1] == pytest.approx(Y[0] + [-0.5, 0.5])
    expected = (Y - np.polyval(np.polyfit(X, Y, 1), X)) / 0.5
    assert plot_residuals(fit).lines[0].get_ydata() == pytest.approx(expected)
    assert plot_qq(fit).lines[0].get_ydata() == pytest.approx(np.sort(expected))


def test_several_predictors_give_observed_against_predicted():
    fit = fit_curve(lambda x, a, b: a * x[0] + b * x[1], np.array([X, X % 3]), Y)
    predicted = sm.OLS(Y, np.column_stack([X, X % 3])).fit().fittedvalues
    assert plot_fit(fit).lines[0].get_xydata() == pytest.approx(np.column_stack([predicted, Y]))
    assert plot_residuals(fit).lines[0].get_xdata() == pytest.approx(predicted)


@pytest.mark.parametrize("plot", [plot_fit, plot_residuals, plot_qq])
def test_plots_use_the_given_axes_and_names_stay_text(plot):
    fit = fit_curve(line, pd.Series(X, name=r"$ per {kg} \oops $"), pd.Series(Y, name="US$^^$"))
    figure, (ax, other) = plt.subplots(1, 2)
    assert plot(fit, ax=ax) is ax
    figure.draw_without_rendering()  # raises if a name is read as a formula
    assert not other.has_data()
    assert plt.get_fignums() == [figure.number]


def test_a_die_gets_six_equal_bars_centred_on_its_faces():
    ax = plot_fit(fit_distribution("poisson", np.repeat(np.arange(1, 7), 10)))
    centres, heights, _ = bars(ax)
    assert list(centres) == [1, 2, 3, 4, 5, 6]
    assert heights == pytest.approx([1 / 6] * 6)
    k, chances = ax.lines[0].get_data()
    assert chances == pytest.approx(stats.poisson.pmf(k, 3.5))


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_a_histogram_is_a_density_at_any_scale(scale):
    data = scale * np.random.default_rng(0).normal(5, 1, 300)
    ax = plot_fit(fit_distribution("normal", data))
    _, heights, widths = bars(ax)
    assert heights @ widths == pytest.approx(1)
    x, density = ax.lines[0].get_data()
    assert scale * density == pytest.approx(scale * stats.norm.pdf(x, data.mean(), data.std()))


def test_whole_numbers_fill_a_continuous_histogram_evenly():
    _, heights, _ = bars(plot_fit(fit_distribution("normal", np.repeat(np.arange(100), 7))))
    assert heights[:-1] == pytest.approx(0.01)


def test_heavy_tails_are_cut_off_and_counted():
    data = np.random.default_rng(0).standard_cauchy(5_000)
    ax = plot_fit(fit_distribution("student_t", data))
    _, heights, widths = bars(ax)
    assert np.ptp(ax.get_xlim()) < 50
    assert f"beyond the axis: {round(5_000 * (1 - heights @ widths))})" in ax.get_xlabel()


def test_huge_counts_share_bars_on_the_scale_of_the_model():
    ax = plot_fit(fit_distribution("poisson", np.random.default_rng(0).poisson(1e9, 20_000)))
    _, heights, widths = bars(ax)
    assert len(heights) <= 100
    assert heights @ widths == pytest.approx(1)
    assert ax.lines[0].get_ydata().max() == pytest.approx(stats.poisson.pmf(1e9, 1e9), rel=0.02)


@pytest.mark.parametrize("family", ["poisson", "bernoulli"])
def test_a_boundary_estimate_can_be_drawn(family):
    fit = fit_distribution(family, [0, 0, 0])
    assert bars(plot_fit(fit)).tolist() == [[0], [1], [1]]
    assert plot_qq(fit).lines[0].get_xydata().tolist() == [[0, 0]] * 3


def test_many_points_become_cells_that_count_them_all():
    x = np.linspace(0, 1, 20_000)
    ax = plot_fit(fit_curve(line, x, x + np.random.default_rng(0).normal(0, 1, len(x))))
    assert ax.collections[0].get_array().sum() == len(x)


@pytest.mark.parametrize("n", [7, 100_000])
def test_a_qq_plot_reaches_both_extremes(n):
    data = np.random.default_rng(0).exponential(2, n)
    x, y = plot_qq(fit_distribution("exponential", data)).lines[0].get_data()
    assert len(x) <= 2_000
    assert (y[0], y[-1]) == (data.min(), data.max())
    ranks = np.searchsorted(np.sort(data), y)
    assert x == pytest.approx(-data.mean() * np.log1p(-(ranks + 0.5) / n))


def test_a_likelihood_curve_and_its_maximum():
    p = np.linspace(0, 1, 101)
    grid = likelihood_grid(log_likelihood("binomial", [3], trials=5), p=p[::-1])
    curve, mark = plot_likelihood(grid, log=False).lines
    assert curve.get_ydata() == pytest.approx(10 * p**3 * (1 - p) ** 2)
    assert mark.get_xydata()[0] == pytest.approx([0.6, 0.3456])
    assert np.isnan(plot_likelihood(grid).lines[0].get_ydata()[[0, -1]]).all()


def test_a_likelihood_that_underflows_is_drawn_in_stated_units():
    grid = likelihood_grid(log_likelihood("bernoulli", [0, 1] * 1000), p=np.linspace(0.4, 0.6, 21))
    ax = plot_likelihood(grid, log=False)
    assert "10^{-603}" in ax.get_ylabel()
    assert ax.lines[0].get_ydata().max() == pytest.approx(10**603 / 2**2000)


def test_a_maximum_on_the_edge_is_not_called_the_maximum():
    grid = likelihood_grid(log_likelihood("poisson", [5]), mu=np.linspace(1, 3, 9))
    assert legend(plot_likelihood(grid)) == ["highest point (on the grid's edge)"]


def test_contours_lie_where_log_l_has_fallen_by_their_level():
    data, grid = normal_grid()
    ax = plot_likelihood(grid)
    lines = ax.collections[0]
    assert 4 <= len(lines.levels) <= 7
    for level, pieces in zip(lines.levels, lines.allsegs, strict=True):
        mu, sigma = np.concatenate(pieces).T
        falls = stats.norm.logpdf(data[:, None], mu, sigma).sum(axis=0) - grid.loglik.max()
        assert falls == pytest.approx(level, rel=0.03, abs=0.06)
    assert ax.lines[0].get_xydata()[0] == pytest.approx([data.mean(), data.std()], abs=0.02)


def test_a_surface_is_marked_at_its_top():
    _, grid = normal_grid()
    ax = plot_likelihood(grid, "surface")
    ax.figure.draw_without_rendering()
    assert np.ravel(ax.lines[0].get_data_3d()) == pytest.approx([*grid.best, grid.loglik.max()])


def test_mistakes_are_named_and_leave_no_empty_figure():
    curve, (data, grid) = fit_curve(line, X, Y), normal_grid()
    normal, own = fit_distribution("normal", data), maximize(lambda a: -(a**2), start={"a": 1})
    for call, message in [
        (lambda: plot_fit(curve, band="confidance"), "Did you mean 'confidence'"),
        (lambda: plot_fit(curve, band="both", level=95), "level=0.95"),
        (lambda: plot_fit(normal, band="both"), "Leave out"),
        (lambda: plot_fit(own), "fit.profile"),
        (lambda: plot_qq(fit_distribution("binomial", [1, 2], trials=[3, 9])), "own number"),
        (lambda: plot_residuals(normal), "plot_qq"),
        (lambda: plot_likelihood(normal), "likelihood_grid"),
        (lambda: plot_likelihood(grid, "curve"), "2 vary"),
    ]:
        with pytest.raises(FitError, match=message):
            call()
    assert plt.get_fignums() == []
    with pytest.raises(FitError, match='projection="3d"'):
        plot_likelihood(grid, "surface", ax=plt.gca())


def test_old_faithful_has_enough_bars_to_show_two_humps():
    waiting = pd.read_csv(data_path("faithful.csv"))["waiting"]
    bars = plot_fit(fit_distribution("normal", waiting)).patches
    assert 12 <= len(bars) <= 18
    assert all(bar.get_x() % 1 == 0.5 for bar in bars)


@pytest.mark.parametrize("unit", [1e-7, 0.1, 0.25, 5, 1000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounded_data_leave_no_gaps_or_spikes(unit, dtype):
    data = (unit * np.repeat(np.arange(100, 112), 500)).astype(dtype)
    bars = plot_fit(fit_distribution("normal", data)).patches
    assert [bar.get_height() * unit for bar in bars] == pytest.approx([1 / 12] * 12, rel=1e-4)


def test_a_density_that_is_infinite_at_zero_is_drawn_without_a_warning():
    ax = plot_fit(fit_distribution("weibull", np.random.default_rng(0).weibull(0.5, 100)))
    assert ax.lines[0].get_xdata()[0] == 0
    assert np.isfinite(ax.get_ylim()).all()


def test_a_surface_leaves_out_impossible_points():
    loglik = log_likelihood("normal", [4.1, 5.0, 5.2, 6.3])
    grid = likelihood_grid(loglik, mu=np.linspace(4, 6, 7), sigma=np.linspace(-1, 2, 13))
    ax = plot_likelihood(grid, "surface")
    ax.figure.canvas.draw()
    # Eight of the thirteen sigmas are positive, which leaves 6 × 7 whole faces.
    assert [len(path.vertices) for path in ax.collections[0].get_paths()] == [5] * 42
