"""Lines that more than one subcommand prints."""

from shepherdabm.markers import MARKERS
from shepherdabm.observation import Report


def findings(report: Report) -> list[str]:
    shares = report.flock["situation"].value_counts(normalize=True)
    situations = ", ".join(
        f"{name} {share:.0%}" for name, share in shares.items() if share >= 0.005
    )
    lines = [f"Situations: {situations}"]
    for marker in report.marker_table[len(MARKERS) :]:
        mean = report.markers[marker.name].mean()
        lines.append(f"Mean {marker.label(report.tracks.units)}: {mean:.4g}")
    return [*lines, report.why("scenario")] if report.world else lines
