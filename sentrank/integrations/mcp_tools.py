"""The tools that `sentrank mcp` offers to an assistant. Their docstrings are what it reads."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, NotRequired

import pyarrow as pa
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field
from typing_extensions import TypedDict

import sentrank
from sentrank.errors import InputError, collecting
from sentrank.integrations.passages import kept_parts
from sentrank.integrations.roots import Roots
from sentrank.settings import Budget

MOST_DOCUMENTS = 1000  # That get a result each, so that an answer fits a model's context.
_USUAL_CHARS = 2000
_OWN_COLUMNS = ("text", "text_blocks", "sentences", "language", "title")
_READS_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


def _about(name: str) -> Any:
    return Field(description=Budget.options[name].about.help)


Text = Annotated[str | None, Field(description="The text, unless a path is given.")]
File = Annotated[
    str | None,
    Field(description="A file under the server's root: text, Markdown, HTML, PDF, Word and more."),
]
Sentences = Annotated[int | None, Field(description="The most sentences.")]
Words = Annotated[int | None, _about("words")]
Chars = Annotated[int | None, _about("chars")]


class Passage(TypedDict):
    text: str
    title: NotRequired[str | None]


class Tools:
    def __init__(self, roots: Roots, reranker: str | None) -> None:
        self._roots, self._reranker = roots, reranker

    def summarize(
        self,
        text: Text = None,
        path: File = None,
        sentences: Sentences = None,
        words: Words = None,
        chars: Chars = None,
        query: Annotated[str | None, Field(description="What the summary should be about.")] = None,
        per_section: Annotated[bool, Field(description="One summary for each section.")] = False,
    ) -> dict[str, Any]:
        """Pick the most important sentences of a text or a file, word for word, as Markdown.

        Give at most one of sentences, words and chars. The default is three sentences.
        """
        table = sentrank.summarize(
            self._documents(text, path),
            sentences=sentences,
            words=words,
            chars=chars,
            query=query,
            reranker=self._reranker if query else None,
            per="section" if per_section else "document",
            layout=True,
        )
        return {"summaries": table.drop_columns("sentence_indices").to_pylist()}

    def answer_passages(
        self,
        query: Annotated[str, Field(description="The question.")],
        passages: Annotated[list[str | Passage] | None, Field(description="Texts.")] = None,
        paths: Annotated[list[str] | None, Field(description="Files under the root.")] = None,
        sentences: Sentences = None,
        words: Words = None,
        chars: Chars = None,
        min_relevance: Annotated[float | None, _about("min_relevance")] = None,
    ) -> dict[str, Any]:
        """Keep the sentences of some passages or files that are likeliest to answer a question.

        All share one budget, of 2,000 characters by default. Each result has the index of its
        passage, or its file's path and its id there.
        """
        if not query.strip() or not (passages or paths):
            raise InputError("give a query, and passages or paths")
        rows: list[Any] = [{"text": p} if isinstance(p, str) else p for p in passages or ()]
        origins: list[dict[str, Any]] = [{"index": place} for place in range(len(rows))]
        for path in paths or ():
            table = self._file(path)
            rows += table.select([n for n in table.column_names if n in _OWN_COLUMNS]).to_pylist()
            origins += ({"path": path, "id": each} for each in table["id"].to_pylist())
        if sentences is None and words is None and chars is None:
            chars = _USUAL_CHARS
        budget = {"sentences": sentences, "words": words, "chars": chars}
        options = {**budget, "min_relevance": min_relevance, "reranker": self._reranker}
        grouping = {"query": query, "group_by": "group", "title_column": "title"}
        kept = kept_parts([{"title": None, **row, "group": 0} for row in rows], options | grouping)
        return {"passages": [origins[place] | {"text": text} for place, text in kept.items()]}

    def keyphrases(
        self,
        text: Text = None,
        path: File = None,
        top: Annotated[int, Field(description="The most phrases of a document.")] = 10,
    ) -> dict[str, Any]:
        """Find the phrases that a text or a file is about, best first."""
        table = sentrank.keyphrases(self._documents(text, path), top=top)
        return {"keyphrases": table.select(["id", "phrase", "count"]).to_pylist()}

    def _documents(self, text: str | None, path: str | None) -> Any:
        if (text is None) == (path is None):
            raise InputError("give either text or path")
        if path is None:
            return text
        if len(table := self._file(path)) > MOST_DOCUMENTS:
            raise InputError(f"{path} has more than {MOST_DOCUMENTS:,} documents")
        return table

    def _file(self, path: str) -> pa.Table:
        table = self._roots.read(path)
        if not {"id", "text"} <= {*table.column_names}:
            raise InputError(f"{path} holds results, and no documents")
        return table


def create_server(roots: Roots, reranker: str | None) -> MCPServer:
    server = MCPServer("sentrank", version=sentrank.__version__, log_level="WARNING")
    tools = Tools(roots, reranker)
    for tool in (tools.summarize, tools.answer_passages, tools.keyphrases):
        server.tool(annotations=_READS_ONLY)(_explaining(tool))
    return server


def _explaining(tool: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    """The SDK tells the client only of its own kind of error, and of no warning."""

    @wraps(tool)
    def call(**arguments: Any) -> dict[str, Any]:
        try:
            with collecting() as warnings:
                result = tool(**arguments)
        except InputError as error:
            raise ToolError(str(error)) from None
        return result | {"warnings": warnings} if warnings else result

    return call
