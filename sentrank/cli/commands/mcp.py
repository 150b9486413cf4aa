"""`sentrank mcp`."""

from pathlib import Path

from sentrank.cli import options
from sentrank.settings import RerankerOptions


@options.command()
@options.flag(
    "--root",
    "roots",
    multiple=True,
    metavar="DIR",
    help="A folder whose files the tools may read. Without one, they take only text.",
)
@options.declared(RerankerOptions)
def mcp(roots: tuple[str, ...], reranker: str | None) -> None:
    """Serve summarize, answer_passages and keyphrases to an assistant.

    It speaks the Model Context Protocol on standard input and output.
    """
    from sentrank.errors import InputError, import_extra

    import_extra("mcp.server.mcpserver", "mcp", "sentrank mcp")

    from sentrank.integrations.mcp_tools import create_server
    from sentrank.integrations.roots import Roots

    folders = [str(Path(root).expanduser()) for root in roots]
    for root, folder in zip(roots, folders, strict=True):
        if not (root and Path(folder).is_dir()):
            raise InputError(f"--root {root!r} is no folder")
    create_server(Roots(folders), reranker).run()
