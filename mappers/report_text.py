"""The words of a report: its conclusion, and the forms in which it is presented."""

from base64 import b64decode
from email.message import Message

from mappers import resources as fhir
from mappers.records import Records

TEXT_TYPES = ("text/plain", "text/html")
MOST_BYTES = 200_000  # of all of a report's forms together
MOST_HTML_BYTES = 1_000_000  # of a whole chart, since HTML is slow to parse
# LOINC's clinicians' notes: history and physical, evaluation and plan, progress, emergency, consult, discharge, nurse.
NOTES = frozenset({"34117-2", "51847-2", "11506-3", "34111-5", "11488-4", "18842-5", "34746-8"})


class ReportTexts:
    """Reads one chart's reports. Ask for the newest first, since those after the limit on HTML go unread."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._html_bytes = 0

    def of(self, report: fhir.DiagnosticReport) -> tuple[str, bool]:
        """The text, and whether the report has more that we could not read."""
        if not (report.presented_form or report.media):
            return report.conclusion.strip(), False
        forms = forms_to_read(report)
        contents = [self._content(report, form) for form in forms if form.media_type in TEXT_TYPES]
        fits = sum(map(_size, contents)) <= MOST_BYTES
        presented = [_text(content) if fits and self._has_room_for(content) else "" for content in contents]
        text = "\n\n".join(dict.fromkeys(filter(None, (report.conclusion.strip(), *presented))))
        commented = "\n\n".join(filter(None, (text, *(image.comment.strip() for image in report.media))))
        # FHIR says that every form holds the whole report, so a PDF beside its text adds nothing.
        return commented, not all(presented) or bool((forms or commented) and not text)

    def _has_room_for(self, content: fhir.Attachment) -> bool:
        if content.media_type != "text/html":
            return True
        self._html_bytes += _size(content)
        return self._html_bytes <= MOST_HTML_BYTES

    def _content(self, report: fhir.DiagnosticReport, form: fhir.Attachment) -> fhir.Attachment:
        """The form with its data inline, or with none."""
        if form.data:
            return form
        for inner in report.contained:
            if form.url == f"#{inner.get('id')}":
                return fhir.Attachment(str(inner.get("contentType", form.content_type)), str(inner.get("data", "")))
        binary = self._records.binary_at(form.url)
        return fhir.Attachment(binary.content_type or form.content_type, binary.data) if binary else form


def forms_to_read(report: fhir.DiagnosticReport) -> tuple[fhir.Attachment, ...]:
    """A laboratory's printout only repeats the results that it lists, and a clinician's note reports no test."""
    if not report.presented_form:
        return ()
    categories = (coding.code for category in fhir.each(report.category) for coding in category.coding)
    is_note = report.code is not None and any(coding.code in NOTES for coding in report.code.coding)
    return () if is_note or (report.result and "LAB" in categories) else report.presented_form


def _size(content: fhir.Attachment) -> int:
    return len(content.data) * 3 // 4  # base64 spends 4 bytes on 3


def _text(content: fhir.Attachment) -> str:
    """Empty if it cannot be read."""
    header = Message()
    header["Content-Type"] = " ".join(content.content_type.split())
    try:
        # A byte that is lost spoils its own word, which then cannot pass as normal.
        text = b64decode(content.data).decode(header.get_content_charset("utf-8"), "replace").removeprefix("\ufeff")
    except (ValueError, LookupError):
        return ""
    if content.media_type == "text/html":
        return _without_markup(text).strip()
    return text.strip() if content.media_type == "text/plain" else ""


def _without_markup(html: str) -> str:
    from justhtml import Drop, JustHTML  # slow to import, and most charts hold no HTML

    page = JustHTML(html, sanitize=False, transforms=[Drop("head, script, style")])
    return page.to_text("\n", strip=False, separator_blocks_only=True)
