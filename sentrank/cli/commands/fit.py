"""`sentrank fit`."""

from typing import Any

import click

from sentrank.cli import options
from sentrank.settings import Budget, FitOptions


@options.command()
@options.inputs
@options.output_flag(required=True, metavar="FILE", help="The JSON file to write.")
@options.declared(FitOptions)
def fit(**flags: Any) -> None:
    """Fit the weights of blend to your own ratings or references, for --weights.

    INPUT is a file, folder, glob or URL, or - for standard input. The gain over the built-in
    weights is cross-validated: by Spearman's rho for ratings, and for references by the stemmed
    ROUGE-1 of summaries within the budget.
    """
    from sentrank.cli.messages import reporting
    from sentrank.errors import counted
    from sentrank.fitting.examples import read_examples
    from sentrank.fitting.outcome import fit_weights
    from sentrank.io.files.atomic import output_file

    documents, settings = options.documents_of(flags), options.settings_of(flags)
    budget = Budget.of(flags)
    with output_file(flags["output"], "JSON") as file, reporting() as progress:
        outcome = fit_weights(read_examples(documents, settings, budget, flags["target"], progress))
        file.write(outcome.file)
    for each in outcome.comparisons:
        click.echo(
            f"{each.measure} on {counted(each.documents, 'document')}, cross-validated: "
            f"built-in {each.built_in:.3f}, fitted {each.fitted:.3f}, "
            f"gain {each.gain:+.3f} (95% interval {each.low:+.3f} to {each.high:+.3f})",
            err=flags["output"] == "-",
        )
