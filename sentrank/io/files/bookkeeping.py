"""The names of what Spark, Hive, Hadoop and sentrank keep beside the data that they write."""

import re

from sentrank.io.files.sources import Source

_STAGING = r"\.(spark|hive)-staging[^/]*"
_UNFINISHED = re.compile(
    rf"(^|/)(_temporary|{_STAGING}|_(task_)?tmp\.[^/]*|_impala_insert_staging|__magic[^/]*)/"
    r"|\._COPYING_$"
)
_RECORDS = re.compile(
    r"(^|/)(_sentrank|_spark_metadata|_delta_log|_symlink_format_manifest)/"
    r"|(^|/)(_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|[^/]*_\$folder\$)$"
)


def is_hidden(name: str) -> bool:
    """Whether a listing leaves a name out. Staging folders are entered, to warn of their data."""
    return name.startswith(".") and not re.fullmatch(_STAGING, name)


def is_unfinished(source: Source) -> bool:
    """Whether a file is output that its job has not committed."""
    return _UNFINISHED.search(source.within or "") is not None


def is_record(source: Source) -> bool:
    """Whether a file is a mark or a log, which holds no rows."""
    return _RECORDS.search(source.within or "") is not None


def is_underscored(source: Source) -> bool:
    """Whether readers of data sets would leave a file out for the "_" that starts its name."""
    parts = (source.within or "").split("/")
    return any(part.startswith("_") and "=" not in part for part in parts)
