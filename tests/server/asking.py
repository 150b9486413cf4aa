"""Requests that the tests of the server share."""

import http.client
import json

import pyarrow as pa

from tests.support import documents

ROWS = documents(40)
ARROW = "application/vnd.apache.arrow.stream"
LIMIT = 1 << 20


def ask(server, route, **body):
    response = server.post(f"/v1/{route}", content=json.dumps(body))
    return response.status_code, response.json()


def streamed(table, **options):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def ask_in_arrow(server, body, query="", **headers):
    return server.post(
        f"/v1/rank?{query}", content=body, headers={"Content-Type": ARROW, **headers}
    )


def begin(url, headers):
    """A request whose body is still to be sent."""
    connection = http.client.HTTPConnection(url.host, url.port, timeout=60)
    connection.putrequest("POST", "/v1/summarize")
    for header in headers.items():
        connection.putheader(*header)
    connection.endheaders()
    return connection
