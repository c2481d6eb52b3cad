"""Lines that more than one subcommand prints."""

from shepherdabm.observation import Report


def findings(report: Report) -> list[str]:
    shares = report.flock["situation"].value_counts(normalize=True)
    situations = ", ".join(
        f"{name} {share:.0%}" for name, share in shares.items() if share >= 0.005
    )
    lines = [f"Situations: {situations}"]
    return [*lines, report.why("scenario")] if report.world else lines
