"""The Kaldi recogniser that Montreal Forced Aligner installs, driven through Kaldi's own programs.

    micromamba create -p MFA -c conda-forge montreal-forced-aligner
    peer_kaldi.py CORPUS_FOLDER OUT.tsv MFA

It takes the aligner's stages (monophones, triphones, LDA+MLLT, speaker-adapted training) on MFCCs
and pitch, with letters as phones and a Kneser-Ney word trigram. The language model's weight and the
word penalty are tuned on dev.
"""

import os
import subprocess
import sys
import tempfile
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from functools import partial
from itertools import product
from pathlib import Path

from harness import samples_of, write_table, write_wav
from rapidfuzz.distance import Levenshtein

import orature
from orature.lm.arpa import write_arpa
from orature.lm.kneser_ney import estimate

JOBS = range(len(os.sched_getaffinity(0)))
SCALES = "--transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1"
SILENCE = 1


def run(command: str) -> None:
    """Run a pipeline; one that names JOB runs once for each core's share of the data."""
    lines = [command.replace("JOB", str(job)) for job in JOBS] if "JOB" in command else [command]

    def one(line: str) -> None:
        done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True)
        if done.returncode:
            sys.exit(f"{line}\n{done.stderr.decode(errors='replace')[-2000:]}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(one, lines))


def write(name: str, lines) -> None:
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def prepare_language(sentences: list[tuple[str, ...]]) -> list[str]:
    words = ["<eps>", *sorted({word for s in sentences for word in s}), "#0", "<s>", "</s>"]
    letters = sorted({letter for sentence in sentences for letter in "".join(sentence)})
    phone = {letter: number for number, letter in enumerate(letters, SILENCE + 1)}
    backoff, word_end = len(phone) + 2, len(phone) + 3
    write("words.txt", (f"{word} {number}" for number, word in enumerate(words)))
    write("disambig", (backoff, word_end))
    write("sets", range(1, backoff))
    # Letters that differ only by a mark share a tree, as tones do in Kaldi's recipes.
    roots: dict[str, str] = {"": f" {SILENCE}"}
    for letter, number in phone.items():
        base = unicodedata.normalize("NFD", letter)[0]
        roots[base] = f"{roots.get(base, '')} {number}"
    write("roots", (f"shared split{numbers}" for numbers in roots.values()))

    def entry(phones: str, moves: list[dict[int, float]]) -> str:
        states = "".join(
            f"<State> {n} <PdfClass> {n} "
            + "".join(f"<Transition> {to} {chance} " for to, chance in onward.items())
            + "</State>\n"
            for n, onward in enumerate(moves)
        )
        head = f"<TopologyEntry> <ForPhones> {phones} </ForPhones>\n"
        return f"{head}{states}<State> {len(moves)} </State> </TopologyEntry>"

    speech = entry(" ".join(map(str, phone.values())), [{n: 0.75, n + 1: 0.25} for n in range(3)])
    inner = dict.fromkeys((1, 2, 3, 4), 0.25)
    silence = [dict.fromkeys(range(4), 0.25), inner, inner, inner, {4: 0.75, 5: 0.25}]
    write("topo", ("<Topology>", speech, entry(str(SILENCE), silence), "</Topology>"))

    for name, ending in (("L", []), ("L_disambig", [word_end])):
        arcs, fresh = ["0 1 0 0 0.69", f"0 1 {SILENCE} 0 0.69", f"2 1 {SILENCE} 0", "1"], 3
        arcs += [f"1 1 {backoff} {words.index('#0')}"] if ending else []
        for number, word in enumerate(words[1:-3], 1):
            state, label = 1, number
            *leading, last = [*map(phone.get, word), *ending]
            for unit in leading:
                arcs.append(f"{state} {fresh} {unit} {label}")
                state, label, fresh = fresh, 0, fresh + 1
            arcs += [f"{state} {to} {last} {label} 0.69" for to in (1, 2)]
        write("arcs", arcs)
        run(f"fstcompile arcs | fstarcsort --sort_type=olabel > {name}.fst")
    write_arpa(estimate(sentences, 3), Path("lm.arpa"))
    run("arpa2fst '--disambig-symbol=#0' --read-symbol-table=words.txt lm.arpa G.fst")
    return words


def prepare_audio(split: str, clips: list[orature.Utterance]) -> None:
    """Clips are named by their number, so that Kaldi's order is the table's."""
    speakers: dict[str, list[str]] = {}
    for number, clip in enumerate(clips):
        write_wav(Path(f"{split}/{number:06}.wav"), [samples_of(clip.path)])
        speakers.setdefault(f"s{clip.speaker}", []).append(f"{number:06}")
    write(f"{split}.spk2utt", (f"{name} {' '.join(ids)}" for name, ids in speakers.items()))
    write(f"{split}.utt2spk", sorted(f"{i} {name}" for name, ids in speakers.items() for i in ids))
    for job in JOBS:
        own = range(job, len(clips), len(JOBS))
        write(f"{split}.wav.{job}", (f"{n:06} {split}/{n:06}.wav" for n in own))
    pitch = (
        f"compute-kaldi-pitch-feats scp:{split}.wav.JOB ark:- | "
        f"process-kaldi-pitch-feats ark:- ark:-"
    )
    run(
        f"compute-mfcc-feats --use-energy=false scp:{split}.wav.JOB ark:- | "
        f"paste-feats --length-tolerance=2 ark:- 'ark:{pitch} |' ark:{split}.raw.JOB"
    )
    run(
        f"compute-cmvn-stats --spk2utt=ark:{split}.spk2utt 'ark:cat "
        f"{split}.raw.* |' ark:{split}.cmvn"
    )


def set_features(split: str, step: str, name: str = "feats") -> None:
    normalised = (
        f"apply-cmvn --utt2spk=ark:{split}.utt2spk ark:{split}.cmvn ark:{split}.raw.JOB ark:-"
    )
    run(f"{normalised} | {step} ark:- ark:{split}.{name}.JOB")


def set_text(split: str, model: str, texts: dict[int, list[int]]) -> None:
    """Compile a graph for each transcript, given as word numbers."""
    for job in JOBS:
        own = (n for n in sorted(texts) if n % len(JOBS) == job and texts[n])
        write(f"text.{job}", (f"{n:06} {' '.join(map(str, texts[n]))}" for n in own))
    run(f"compile-train-graphs {model}.tree {model}.mdl L.fst ark:text.JOB ark:{split}.fsts.JOB")


def align(split: str, model: str) -> None:
    run(
        f"gmm-align-compiled {SCALES} --beam=10 --retry-beam=40 {model}.mdl "
        f"ark:{split}.fsts.JOB ark,s,cs:{split}.feats.JOB ark:{split}.ali.JOB"
    )


def speech_posteriors(source: str, model: str) -> str:
    return f"ali-to-post '{source}' ark:- | weight-silence-post 0 {SILENCE} {model}.mdl ark:- ark:-"


def project(split: str) -> None:
    set_features(
        split,
        "splice-feats --left-context=3 --right-context=3 ark:- ark:- | transform-feats lda.mat",
    )


def adapt(split: str, model: str) -> None:
    """Estimate a transform for each speaker from the alignment, and apply it to the features."""
    run(
        f"{speech_posteriors(f'ark:cat {split}.ali.* |', model)} | copy-post ark:- ark:post && "
        f"gmm-est-fmllr --spk2utt=ark:{split}.spk2utt {model}.mdl 'ark:cat {split}.feats.* |' "
        "ark:post ark:fmllr"
    )
    run(
        f"transform-feats --utt2spk=ark:{split}.utt2spk ark:fmllr ark:{split}.feats.JOB ark:new.JOB"
        f" && mv new.JOB {split}.feats.JOB"
    )


def rotate(model: str) -> None:
    run(
        f"{speech_posteriors('ark:train.ali.JOB', model)} | gmm-acc-mllt --rand-prune=4 "
        f"{model}.mdl ark:train.feats.JOB ark,s,cs:- mllt.acc.JOB"
    )
    run(
        f"est-mllt mllt.mat mllt.acc.* && gmm-transform-means mllt.mat {model}.mdl {model}.mdl && "
        "compose-transforms mllt.mat lda.mat lda.mat"
    )
    project("train")


def iterate(model: str, rounds: int, gaussians: tuple[int, int], extras: dict) -> None:
    for done in range(rounds):
        for extra, when in extras.items():
            if done in when:
                extra(model)
        size = gaussians[0] + (gaussians[1] - gaussians[0]) * min(done / (0.75 * rounds), 1)
        run(f"gmm-acc-stats-ali {model}.mdl ark:train.feats.JOB ark,s,cs:train.ali.JOB acc.JOB")
        run(
            f"gmm-est --mix-up={size:.0f} --power=0.25 {model}.mdl "
            f"'gmm-sum-accs - acc.* |' {model}.mdl"
        )


def grow_tree(old: str, new: str, leaves: int) -> None:
    run(
        f"acc-tree-stats --ci-phones={SILENCE} {old}.mdl "
        f"ark:train.feats.JOB ark:train.ali.JOB part.JOB"
    )
    run(
        "sum-tree-stats stats part.* && cluster-phones stats sets "
        "questions && cat sets >> questions && "
        "compile-questions topo questions compiled && "
        f"build-tree --max-leaves={leaves} stats roots compiled topo {new}.tree && "
        f"gmm-init-model {new}.tree stats topo {new}.mdl"
    )
    run(
        f"convert-ali {old}.mdl {new}.mdl {new}.tree ark:train.ali.JOB "
        f"ark:new.JOB && mv new.JOB train.ali.JOB"
    )


def train(texts: dict[int, list[int]]) -> None:
    def realign(model: str) -> None:
        align("train", model)

    set_features("train", "add-deltas")
    run(
        "gmm-init-mono '--train-feats=ark:subset-feats --n=20 "
        "ark:train.feats.0 ark:- |' topo 48 mono.mdl mono.tree"
    )
    # A flat start works best on the shortest utterances.
    set_text(
        "train", "mono", {n: texts[n] for n in sorted(texts, key=lambda n: len(texts[n]))[:1500]}
    )
    run("align-equal-compiled ark:train.fsts.JOB ark,s,cs:train.feats.JOB ark:train.ali.JOB")
    iterate("mono", 30, (150, 1000), {realign: [*range(1, 11), *range(12, 30, 3)]})
    set_text("train", "mono", texts)
    realign("mono")

    grow_tree("mono", "tri", 1500)
    set_text("train", "tri", texts)
    iterate("tri", 16, (1500, 10_000), {realign: (5, 10, 15)})

    set_features("train", "splice-feats --left-context=3 --right-context=3")
    run(
        f"{speech_posteriors('ark:train.ali.JOB', 'tri')} | "
        "acc-lda --rand-prune=4 tri.mdl ark:train.feats.JOB ark,s,cs:- lda.acc.JOB"
    )
    run("est-lda --dim=40 lda.mat lda.acc.*")
    project("train")
    grow_tree("tri", "lda", 2000)
    set_text("train", "lda", texts)
    iterate("lda", 20, (2000, 15_000), {realign: (7, 13, 19), rotate: (2, 4, 6, 12)})

    adapt("train", "lda")
    grow_tree("lda", "sat", 2500)
    set_text("train", "sat", texts)
    iterate("sat", 24, (2500, 20_000), {realign: (8, 16), partial(adapt, "train"): (2, 6, 12)})
    for model in ("lda", "sat"):
        run(
            f"compile-graph --read-disambig-syms=disambig {model}.tree "
            f"{model}.mdl L_disambig.fst G.fst {model}.graph"
        )


def best_paths(split: str, weight: int, penalty: float) -> dict[int, list[int]]:
    run(
        f"lattice-scale --inv-acoustic-scale={weight} 'ark:cat {split}.lat.* |' ark:- | "
        f"lattice-add-penalty --word-ins-penalty={penalty} ark:- ark:- | "
        f"lattice-best-path ark:- ark,t:best"
    )
    rows = ([*map(int, line.split())] for line in Path("best").read_text().splitlines())
    return {number: words for number, *words in rows}


def decode(split: str) -> None:
    """A first pass gives the words from which each speaker's transform is estimated."""
    project(split)
    for model, beam in (("lda", 10), ("sat", 13)):
        if model == "sat":
            set_text(split, model, best_paths(split, 13, 0))
            for _ in range(2):
                align(split, model)
                adapt(split, model)
        run(
            f"gmm-latgen-faster --max-active=7000 --beam={beam} --lattice-beam=6 --allow-partial "
            f"--acoustic-scale=0.0833 {model}.mdl {model}.graph "
            f"ark:{split}.feats.JOB ark:{split}.lat.JOB"
        )


def main(corpus: Path, output: Path) -> None:
    rules = orature.Rules()
    clips = {
        s: orature.read_corpus(corpus / f"{s}.tsv").utterances for s in ("train", "dev", "test")
    }
    said = {split: [rules.apply(clip.text).words for clip in clips[split]] for split in clips}
    words = prepare_language(said["train"])
    numbers = {word: number for number, word in enumerate(words)}
    for split in clips:
        prepare_audio(split, clips[split])
    train({n: [numbers[word] for word in sentence] for n, sentence in enumerate(said["train"])})
    decode("dev")
    decode("test")

    def heard(split: str, setting: tuple[int, float]) -> list[str]:
        best = best_paths(split, *setting)
        return [" ".join(words[w] for w in best.get(n, ())) for n in range(len(clips[split]))]

    def dev_errors(setting: tuple[int, float]) -> int:
        return sum(map(Levenshtein.distance, heard("dev", setting), map(" ".join, said["dev"])))

    setting = min(product(range(8, 22, 2), (-1, 0, 1, 2)), key=dev_errors)
    print(f"Kaldi's weight and penalty: {setting}", file=sys.stderr)
    write_table(
        output, zip((clip.path for clip in clips["test"]), heard("test", setting), strict=True)
    )


if __name__ == "__main__":
    corpus, output, environment = (Path(argument).resolve() for argument in sys.argv[1:])
    os.environ["PATH"] = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main(corpus, output)
