"""Read Transcriber files."""

from pathlib import Path

from orature.corpus.media import MediaFinder
from orature.corpus.records import Utterance
from orature.corpus.tiers import Tier, speakers_tiers
from orature.corpus.xml_files import parsed


def read_tiers(path: Path, finder: MediaFinder) -> list[Tier]:
    """An utterance from each time mark to the next, and one for each speaker where two overlap."""
    utterances = []
    with parsed(path, "Trans", "Transcriber") as document:
        media = finder.stated(path, document.get("audio_filename", ""))
        names = {s.get("id"): s.get("name", "") for s in document.iterfind("Speakers/Speaker")}
        for turn in document.iterfind(".//Turn"):
            speakers = turn.get("speaker", "").split() or [""]
            starts, who = [float(turn.attrib["startTime"])], 0
            texts = [{who: turn.text or ""}]
            for mark in turn:
                if mark.tag == "Sync":
                    starts.append(float(mark.attrib["time"]))
                    texts.append({})
                who = {"Sync": 0, "Who": int(mark.get("nb", 1)) - 1}.get(mark.tag, who)
                texts[-1][who] = f"{texts[-1].get(who, '')} {mark.tail or ''}"
            ends = [*starts[1:], float(turn.attrib["endTime"])]
            for start, end, said in zip(starts, ends, texts, strict=True):
                for who, text in said.items():
                    facts = " ".join(text.split()), names.get(speakers[who], speakers[who])
                    if facts[0]:
                        source = f"{path} at {start:.2f} s"
                        utterances.append(Utterance(media, start, end, *facts, source=source))
    return speakers_tiers(utterances)
