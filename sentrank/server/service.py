"""From a request's body to its answer, on one thread. Nothing here knows HTTP."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

import pyarrow as pa

import sentrank
from sentrank.engine.context import Context
from sentrank.engine.method import Call, find_method, method_names
from sentrank.engine.outputs.phrases import PhraseTable
from sentrank.engine.outputs.relevance import RelevanceTable
from sentrank.engine.outputs.sentences import SentenceTable
from sentrank.engine.outputs.tables import OutputTable
from sentrank.engine.phrases.methods import METHODS as PHRASE_METHODS
from sentrank.errors import InputError, collecting, counted
from sentrank.evaluation.plan import Plan
from sentrank.evaluation.sweep import parse_sweeps
from sentrank.io.files.sources import display_name
from sentrank.io.reference_files import gives_same_terms
from sentrank.jit.precompile import compile_all
from sentrank.run.enriching import enriched_table
from sentrank.run.evaluation import Evaluation
from sentrank.run.job import adds_to_input, open_table, table_rows
from sentrank.run.options import ADDITIONS
from sentrank.run.reference import context_for
from sentrank.run.summaries import summary_table
from sentrank.server import wire
from sentrank.server.keywords import AT_START, Keywords
from sentrank.server.limits import (
    LONGEST_KEYWORD,
    MOST_DOCUMENTS,
    MOST_METHODS,
    Limits,
    TooLargeError,
    at_most,
)
from sentrank.server.reranking import RerankRequest
from sentrank.settings import ALL_COLUMNS, Budget, Settings
from sentrank.token_counts import counter_for

Stream = tuple[pa.Schema, Iterable[pa.RecordBatch]]

RERANK = "rerank"

_MOST_WARNINGS = 100
_SAMPLE: dict[str, Any] = {
    "sentences": ["Storms closed the port.", "The port expects more storms.", "Ferries waited."],
    "ratings": [2, 3, 1],
    "references": "Storms closed the port.",
    "query": "ferries",
    "keyphrases": "storm",
}


class Question(NamedTuple):
    """A request that has arrived whole."""

    route: str
    body: bytes
    query: Iterable[tuple[str, str]] = ()
    sends_arrow: bool = False
    wants_arrow: bool = False


class Service:
    """Holds what was given at start-up. Requests share it, and change none of it."""

    def __init__(self, defaults: Settings, limits: Limits, tokenizer: str | None = None) -> None:
        self.limits = limits
        self._tokenizer = None if tokenizer is None else counter_for(tokenizer)
        self._reference = context_for(defaults.replace(boilerplate=True))
        files = {name: getattr(defaults, name) for name in AT_START}
        # Answers record their settings, and must not show where files lie.
        names = {key: path and PurePath(display_name(path)).name for key, path in files.items()}
        self._defaults = vars(defaults) | names | {"reranker": None}
        self._routes: dict[str, Callable[[Service, Any, Settings, dict[str, Any]], Stream]] = {
            "rank": Service._rank,
            "summarize": Service._summarize,
            "keyphrases": Service._keyphrases,
            "enrich": Service._enrich,
            "evaluate": Service._evaluate,
        }
        self.keywords = {route: Keywords(getattr(sentrank, route)) for route in self._routes}

    def within(self, body_bytes: int, pairs: int) -> "Service":
        """The same service, with limits no higher than these, and with no time for a reranker."""
        service, own = copy(self), self.limits
        service.limits = Limits(
            min(body_bytes, own.body_bytes), min(pairs, own.pairs), own.requests, reranks=False
        )
        return service

    def warm_up(self) -> None:
        """Compile every kernel, and load the modules and tables that requests load."""
        compile_all()
        if self._reference.reranker is not None:
            self._reference.reranker([(_SAMPLE["query"], _SAMPLE["references"])])
        for route in self._routes:
            for given in _samples_for(route):
                with collecting(), suppress(TooLargeError):
                    wire.write_json(self._table(route, [_SAMPLE] * 3, given, to_json=True), [])

    def answer(self, question: Question) -> bytes:
        if question.route == RERANK:
            return self._rerank(RerankRequest.parse(wire.read_json(question.body)))
        given = self.keywords[question.route].from_query(question.query)
        if question.sends_arrow:
            documents = wire.read_arrow(question.body, self.limits.body_bytes)
        else:
            given |= wire.read_json(question.body)
            documents = given.pop("documents", None)
            if not isinstance(documents, str | list):
                raise InputError("documents must be a text, or a list of texts or objects")
        with collecting() as warnings:
            table = self._table(question.route, documents, given, not question.wants_arrow)
        if len(warnings) > _MOST_WARNINGS:  # The last ones sum up the run.
            left_out = slice(_MOST_WARNINGS // 2, -_MOST_WARNINGS // 2)
            warnings[left_out] = [f"and {counted(len(warnings[left_out]), 'more warning')}"]
        return (wire.write_arrow if question.wants_arrow else wire.write_json)(table, warnings)

    def _rerank(self, request: RerankRequest) -> bytes:
        at_most(MOST_DOCUMENTS, len(request.documents), "documents")
        given = {"query": request.query, "group_by": "group", "title_column": "title", "threads": 1}
        table = RelevanceTable(min(request.top_n or MOST_DOCUMENTS, MOST_DOCUMENTS))
        if not request.documents:
            return request.answer(pa.table({}))
        with collecting():  # Its clients expect no warnings.
            settings = Settings.of(self._defaults | given)
            schema, rows = self._rows(request.rows(), settings, table, {"to_json": False})
            return request.answer(pa.Table.from_batches(list(rows), schema))

    def _table(
        self, route: str, documents: Any, given: Mapping[str, Any], to_json: bool
    ) -> pa.Table:
        values = self._defaults | self.keywords[route].checked(given)
        for name in values.keys() - Settings.options.keys():
            at_most(LONGEST_KEYWORD, len(str(values[name])), f"characters in {name}")
        if values.get("tokens") is not None:
            if self._tokenizer is None:
                raise InputError("tokens needs a tokenizer; start the server with --tokenizer")
            values["tokenizer"] = self._tokenizer
        # Neither changes a result, and the server shares out the cores.
        settings = Settings.of(values).replace(threads=1, batch_size=None)
        schema, rows = self._routes[route](self, documents, settings, values | {"to_json": to_json})
        return pa.Table.from_batches(list(rows), schema)

    def _rank(self, documents: Any, settings: Settings, values: dict[str, Any]) -> Stream:
        return self._rows(documents, settings, SentenceTable.of(values["methods"], values), values)

    def _summarize(self, documents: Any, settings: Settings, values: dict[str, Any]) -> Stream:
        table, settings = summary_table(values["methods"], values, settings)
        return self._rows(documents, settings, table, values)

    def _keyphrases(self, documents: Any, settings: Settings, values: dict[str, Any]) -> Stream:
        return self._rows(documents, settings, PhraseTable.of(values["methods"], values), values)

    def _enrich(self, documents: Any, settings: Settings, values: dict[str, Any]) -> Stream:
        table, settings = enriched_table(values["add"], values["methods"], values, settings)
        return self._rows(documents, settings, table, values)

    def _rows(
        self, documents: Any, settings: Settings, table: OutputTable, values: dict[str, Any]
    ) -> Stream:
        self.limits.check_input(documents, settings, [ALL_COLUMNS] * adds_to_input(table))
        context = self._context(settings, table.calls)
        run = open_table(documents, settings, table, context=context, to_json=values["to_json"])
        self.limits.check_work(run, table=table)
        return table_rows(run, table)

    def _evaluate(self, documents: Any, settings: Settings, values: dict[str, Any]) -> Stream:
        if methods := values.pop("methods"):
            at_most(MOST_METHODS, len(parse_sweeps(methods)), "methods")
        plan = Plan(methods, Budget.of(values), **values)
        named = [*plan.scores, *plan.summaries, *(name for _, name in plan.labels)]
        self.limits.check_input(documents, settings, named)
        check = partial(self.limits.check_work, plan=plan)
        context = self._context(settings, plan.calls)
        return Evaluation(documents, plan, settings, context=context, check=check).output()

    def _context(self, settings: Settings, calls: Sequence[Call]) -> Context:
        context, reference = Context.of(settings), self._reference
        context.models = reference.models
        if reference.reranker is not None:
            context.reranker = self.limits.metered(reference.reranker)
        if settings.boilerplate:
            context.recurring = reference.recurring
        if reference.frequencies and any(call.method.needs_frequencies for call in calls):
            if changed := [
                k
                for k, v in context.term_settings.items()
                if not gives_same_terms(k, reference.term_settings[k], v)
            ]:
                raise InputError(
                    f"this server's reference frequencies were counted with other settings, "
                    f"so tfidf cannot change {' or '.join(changed)}"
                )
            context.frequencies = reference.frequencies
        return context


def _samples_for(route: str) -> list[dict[str, Any]]:
    """Keywords that between them load all that a route may need."""
    if route == "enrich":
        return [{"add": list(ADDITIONS), "prefix": "new_"}]
    if route == "keyphrases":
        return [{"methods": name} for name in PHRASE_METHODS]
    return [{"methods": name, "induce": True} for name in method_names()]


def method_descriptions() -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "description": find_method(name).description,
            "options": [
                {"name": o.name, "default": o.default, "accepts": o.accepts, "help": o.about.help}
                for o in find_method(name).options.values()
            ],
        }
        for name in method_names()
    ]
