import gzip
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from sentrank.io.documents.mail import read_mail
from tests.io.documents.reading import blocks_of, read_one
from tests.io.loading import load, saved


def mail(subject, body, subtype="plain", **headers):
    message = EmailMessage()
    for name, value in {"Subject": subject, **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(body, subtype)
    return message


def body_of(message):
    return blocks_of(read_mail(bytes(message), "a", None))[1:]


OWN = "Yes, at nine.\n\nSee you there."
FIELDS = "From: Ann\nSent: Monday\nTo: Bo\nSubject: Café"
REPLIES = [
    f"{OWN}\n\nOn 2 Mar 2020, Ann <a@example.org> wrote:\n> Is it?\n",
    f"{OWN}\n\nOn Mon, 2 Mar 2020 at 09:00, Ann Example <\na@example.org> wrote:\n\n> Is it?\n",
    f"{OWN}\n\nOn 2 Mar 2020, Ann <a@example.org> wrote:\n\nIs it?\n",
    f"{OWN}\n\nAm 02.03.2020 um 09:00 schrieb Ann:\n> Ja?\n",
    "Ann wrote: \n> Is it?\n\nYes, at nine.\n\n> Well?\n\nSee you there.",
    f"{OWN}\n\n{FIELDS}\n\nIs it?",
    f"{OWN}\n\n-----Original Message-----\nFrom: Ann\nSent: Monday\n\nIs it?",
    f"{OWN}\n\nFrom: Ann <a@example.org>\nSent: 4 March 2024\nTo: Bo\n\nIs it?",
    f"{OWN}\n-----Original Message-----\n{FIELDS}\nIs it?",
    f"{OWN}\n\n________________\nFra: Ann\nSendt: 4. marts\nTil: Bo\nEmne: Andet\n\nJa?",
    f"{OWN}\n\nFeladó: Ann\nCímzett: Bo\nValami: Café\n\nIgen?",
]


@pytest.mark.parametrize("body", REPLIES)
def test_a_reply_is_read_without_what_it_quotes(body):
    assert body_of(mail("Re: Café", body)) == OWN.split("\n\n")


def test_a_reply_in_html():
    body = "<p>Yes.</p><div>On 2 Mar 2020, Ann wrote:</div><blockquote><p>Is it?</blockquote>"
    assert body_of(mail("Re: Café", body, "html")) == ["Yes."]
    assert body_of(mail("Café", "<p>It says:<blockquote>Go.", "html")) == ["It says:", "Go."]
    fields = "".join(f"<div>{line}</div>" for line in FIELDS.split("\n"))
    assert body_of(mail("Re: Café", f"<div>Yes.</div>{fields}Is it?", "html")) == ["Yes."]


def test_what_a_reply_cites_is_its_own():
    body = "The report says:\n\n> Go.\n>\n> Now.\n\nSo we go.\n\n> Do we?"
    assert body_of(mail("Re: A", body)) == ["The report says:", "Go.", "Now.", "So we go."]


@pytest.mark.parametrize("subject", ["Trip", "Re: Trip"])
@pytest.mark.parametrize(
    "middle",
    [
        "From: London\nTo: Paris\nDate: 4 March 2024\nTime: 09:00",
        "From: London\nTo: Paris\nDate: 4 March 2024\nSubject: Budget talks",
        "On 3 March 2024 the auditor wrote:",
        "Thanks,\nAnn",
        "When: Monday\nWhere: Pier 4\nSubject: Trip",
        "--",
    ],
)
def test_own_text_is_never_cut(subject, middle):
    expected = ["The plan.", middle, "The ferry costs nine pounds, so please bring cash."]
    assert body_of(mail(subject, "\n\n".join(expected))) == expected


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Fwd: Café", f"See below.\n\n{FIELDS}\n\nIt is shut."),
        (
            "Re: News",
            f"See below.\n\n---------- Forwarded message ---------\n{FIELDS}\n\nIt is shut.",
        ),
        ("News", "See below.\n\nBegin forwarded message:\n\n> It is shut."),
        ("Café", f"See below.\n\n{FIELDS}\n\nIt is shut."),
    ],
)
def test_a_forward_is_read(subject, body):
    first, header, last = body_of(mail(subject, body))
    assert (first, header[:7], last) == ("See below.", "[aside]", "It is shut.")


DISCLAIMER = "This e-mail is confidential. If you are not the intended recipient, delete it."


@pytest.mark.parametrize(
    "end", ["-- \nAnn", "Best regards,\nAnn Example\n0123 456", "Sent from my phone", DISCLAIMER]
)
def test_signatures_and_disclaimers_are_asides(end):
    blocks = body_of(mail("Roof", f"Bring:\n- nails\n- a saw\n\n{end}"))
    assert blocks == [
        "Bring:",
        "[item 1] nails",
        "[item 1] a saw",
        "[aside] " + end.replace("-- ", "--"),
    ]


def test_all_parts_of_the_body_are_read():
    message = mail("A", "Before.")
    message.add_attachment(b"x", "image", "png", disposition="inline")
    message.add_attachment("After.", disposition="inline")
    message.add_attachment(b"x", "application", "pdf", filename="a.pdf")
    message.add_attachment(mail("B", "Enclosed."))
    with collecting() as warnings:
        assert body_of(message) == ["Before.", "After.", "[heading 1] B", "Enclosed."]
    assert warnings == ["a: passed over 1 attachment"]


@pytest.mark.parametrize("plain", ["", " \n", "See HTML."])
def test_an_empty_plain_part_gives_way_to_html(plain):
    message = mail("A", plain)
    message.add_alternative("<p>The roof will be mended on Tuesday.</p>", "html")
    assert body_of(message) == ["The roof will be mended on Tuesday."]


@pytest.mark.parametrize(
    ("label", "text", "codec"),
    [
        ("iso-8859-1", "“Café”", "cp1252"),
        ("iso-8859-1", "The café isn’t open.", "utf-8"),
        ("gb2312", "朱镕基", "gbk"),
        ("shift_jis", "①です", "cp932"),
        ("windows-874", "“ไทย”", "cp874"),
        ("unknown-8bit", "Café", "utf-8"),
    ],
)
def test_labels_mean_what_they_mean_to_browsers(label, text, codec):
    data = text.encode(codec)
    word = f"=?{label}?q?{''.join(f'={byte:02X}' for byte in data)}?=".encode()
    for subject in (data, word):
        head = b"Subject: %s\nContent-Type: text/plain; charset=%s\n\n" % (subject, label.encode())
        assert read_mail(head + data, "a", None).text == f"{text}\n\n{text}"


THREAD = [
    mail("Roof", "It leaks.\n\nFrom now on use pails.", Message_ID="<1@x>", From="Zoë <z@x.org>",
         Date="Mon, 4 Mar 2024 09:00:00 +0100"),
    mail("Roof", "Another roof.", Message_ID="<2@x>", Date="soon"),
    mail("Re: Roof", "We come.", Message_ID="<3@x>", In_Reply_To="<1@x>"),
    mail("Nails", "Bring nails.", Message_ID="<4@x>", In_Reply_To="<3@x>"),
]  # fmt: skip
MBOX = b"".join(b"From z@x.org Mon Mar  4 09:00:00 2024\n%s\n" % bytes(each) for each in THREAD)


@pytest.mark.parametrize("name", ["a.mbox", "a.mbox.gz", "Inbox"])
def test_a_mailbox_gives_columns_and_threads(tmp_path, name):
    path = saved(tmp_path / name, gzip.compress(MBOX) if name.endswith("gz") else MBOX)
    rows = sentrank.read(path).to_pylist()
    assert [row["thread"] for row in rows] == ["<1@x>", "<2@x>", "<1@x>", "<1@x>"]
    assert [row["date"] for row in rows[:2]] == [datetime(2024, 3, 4, 8, tzinfo=UTC), None]
    assert (rows[0]["sender"], rows[0]["subject"]) == ("Zoë <z@x.org>", "Roof")
    assert rows[0]["text"] == "Roof\n\nIt leaks.\n\nFrom now on use pails."


def test_files_of_mail_can_be_grouped_by_thread(tmp_path):
    for number, message in enumerate(THREAD[:3]):
        saved(tmp_path / f"{number}.eml", bytes(message))
    groups = sentrank.summarize(tmp_path, group_by="thread")
    assert sorted(groups.column(0).to_pylist()) == ["<1@x>", "<2@x>"]


def test_a_bad_mail_costs_no_other(tmp_path):
    path = saved(tmp_path / "a.mbox", b"From - Mon Mar  4 09:00:00 2024\n\nNo headers\n" + MBOX)
    rows, (fault,) = load(path)
    assert len(rows) == 4 and "a.mbox, line 1" in fault and "no headers" in fault
    with pytest.raises(InputError, match="no mailbox"):
        read_one(path, "Dear Ann")


def test_thanks_after_the_greeting_open_no_signature():
    expected = ["Hi Bo,", "Thanks!", "Delivery moved to Friday"]
    assert body_of(mail("Plan", "\n\n".join(expected))) == expected


def test_a_reply_that_names_no_parent_joins_the_thread_of_its_subject(tmp_path):
    body = "From the start on Mon March 4 10:30 we were late."
    mails = (
        f"From a Mon Mar  4 09:00:00 2024\nSubject: {subject}\nMessage-ID: <{n}@x>\n\n{body}\n\n"
        for n, subject in enumerate(["Roof", "Re: Roof", "Roof", "Re: Door"])
    )
    table = sentrank.read(saved(tmp_path / "a.mbox", "".join(mails)))
    assert table["thread"].to_pylist() == ["<0@x>", "<0@x>", "<2@x>", "<3@x>"]
    assert table["text"][0].as_py() == f"Roof\n\n{body}"
