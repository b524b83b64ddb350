"""toolsight doctor"""

import logging

import typer

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Check the installation, and say how to mend it."""
    from toolsight.stream.doctor import examine

    logging.getLogger("toolsight").setLevel(logging.ERROR)  # The findings say the same.
    verdicts = set()
    for verdict, subject, text in examine():
        typer.echo(f"{verdict:8} {subject:18} {text}")
        verdicts.add(verdict)
    if "problem" in verdicts:
        raise typer.Exit(1)
