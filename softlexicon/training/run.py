"""`train`: from labelled records to a checkpoint."""

import logging
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from transformers import set_seed

from datasets_scripts.corpus import Corpus, read_corpus
from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder, require_free_folder
from datasets_scripts.splits import split_records
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints import hub
from softlexicon.checkpoints.loading import SoftLexiconPipeline, load
from softlexicon.checkpoints.model_card import public_name, write_card
from softlexicon.evaluation.checking import short_report
from softlexicon.evaluation.scoring import score
from softlexicon.lexicons import defaults as lexicons
from softlexicon.lexicons.building import BuiltLexicon, unlabeled_texts
from softlexicon.lexicons.vectors import read_vectors
from softlexicon.training import starting
from softlexicon.training.distillation import load_teachers, teach
from softlexicon.training.examples import Collator, make_examples
from softlexicon.training.recipes import Recipe, make_recipe
from softlexicon.training.trainer import RecipeTrainer, freeze_encoder, freeze_rows, make_arguments
from softlexicon.training.two_cores import core_for_each_direction
from softlexicon.training.work_folder import WorkFolder

logger = logging.getLogger(__name__)


def train(
    data: Any,
    output: PathLike,
    dev: Any = None,
    *,
    preset: str = "default",
    lexicon: Any = (),
    default_lexicon: str = "both",
    unlabeled: Any = (),
    vectors: Mapping[str, PathLike] | None = None,
    teachers: Any = (),
    from_model: PathLike | None = None,
    seed: int = 42,
    resume: bool = False,
    push_to_hub: str | None = None,
    public: bool = False,
    dataset_name: str | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Train a model, write its best epoch to the new folder `output`, and return that epoch's dev scores.

    Args:
        data, dev: Files, a dataset or records. Without `dev`, a tenth of the records is held out.
        lexicon: Term lists (`path` or `Type=path`) to add, or a folder that `build_lexicon` wrote.
        default_lexicon: `both`, `general`, `medical` or `none`.
        unlabeled: Files of raw text, for counts and starting vectors, and for `teachers` to label.
        vectors: A file of starting vectors for any of `characters`, `bigrams` and `words`.
        from_model: A checkpoint to train further.
        resume: Go on with a run that was stopped.
        push_to_hub: A Hub id to push the checkpoint to. The repository is private unless `public`.
        dataset_name: What the model card calls the data.
        settings: Values of the recipe (such as `epochs`), the config or `TrainingArguments`.
    """
    require_free_folder(output)
    work = WorkFolder(output, resume)
    recipe = make_recipe(preset, settings)
    arguments = make_arguments(recipe, work.path, seed)
    lexicon, teachers = lexicons.as_list(lexicon), lexicons.as_list(teachers)
    if teachers and not unlabeled:
        raise InputError("A teacher needs text to label. Add --unlabeled FILE.")
    records, dev_records = _train_and_dev(data, dev, recipe, seed)
    repository = hub.prepare_repository(push_to_hub, public) if push_to_hub else None

    old = load(from_model, device="cpu") if from_model else None
    found = {entity["label"] for record in records for entity in record["entities"]}
    labels = sorted(found.union(old.model.crf.labels if old else ()))
    loaded_teachers = load_teachers(teachers, labels)
    start, terms = _lexicon_sources(lexicon, vectors or {}, old)
    if start.vocabulary.characters:  # a model or a built lexicon has made its own choice
        default_lexicon = "none"
    terms += lexicons.default_lexicon(default_lexicon)
    sources = start.sources + lexicons.name_sources(default_lexicon, [*lexicon, *(vectors or {}).values()])
    texts = [record["text"] for record in records]
    raw_texts = unlabeled_texts(unlabeled, excluded=[*texts, *(record["text"] for record in dev_records)])
    all_texts = starting.chained(texts, raw_texts)
    trained_on, counted_only = (all_texts, ()) if teachers else (texts, raw_texts)
    vocabulary = starting.grow_vocabulary(start, trained_on, counted_only, terms, labels)
    checkpoint = work.last_checkpoint(
        [records, dev_records, asdict(recipe), seed, vocabulary.layout(), teachers, from_model]
    )

    set_seed(seed)
    if old:
        tokenizer, model = starting.grown_model(old, vocabulary, labels, recipe.config)
    else:
        tokenizer, model = starting.new_model(vocabulary, labels, start.vectors, all_texts, recipe, seed)
    pipeline = SoftLexiconPipeline(model=model, tokenizer=tokenizer, device=arguments.device)
    taught = teach(loaded_teachers, raw_texts, labels) if teachers else ()
    examples, pool = make_examples(records, taught, model.config.label2id, recipe)
    del start, terms, loaded_teachers, old

    trainee, update_model = starting.split_off_trainee(model, vocabulary)

    def score_dev() -> dict[str, Any]:
        update_model()
        return score(dev_records, tag_records(pipeline, dev_records))

    if recipe.freeze_vectors:
        for name, table in trainee.embeddings.tables.items():
            freeze_rows(table, starting.own_rows(model, name, vocabulary))
    if recipe.freeze_encoder and model.bert and trainee.bert:
        freeze_encoder(trainee.bert, torch.bfloat16 if arguments.bf16 else torch.float32)
        freeze_encoder(model.bert, torch.float32)
    hint_share = recipe.hint_share if model.config.use_word_sets else 0
    collator = Collator(pool, tokenizer, records, model.config.tags, hint_share, seed)
    trainer = RecipeTrainer(recipe, score_dev, arguments, examples, model=trainee, data_collator=collator)
    trainer.accelerator.wait_for_everyone()
    if arguments.should_save:
        work.claim()
    with core_for_each_direction(trainee, arguments):
        trainer.train(checkpoint)

    scores = score_dev()
    trainer.accelerator.wait_for_everyone()
    if arguments.should_save:
        with new_folder(output) as folder:
            pipeline.save_pretrained(folder)
            write_card(
                folder,
                repository or Path(output).resolve().name,
                scores,
                dataset_name,
                public_name(from_model or recipe.encoder),
                labels=labels,
                records=len(records),
                dev_records=len(dev_records),
                preset=preset,
                seed=seed,
                epochs=round(trainer.state.epoch),
                teachers=len(teachers),
                words=len(vocabulary.lexicon),
                sources=sources,
            )
        work.remove()
        logger.info(f"Saved the best epoch to {output}: dev F1 {100 * scores['f1']:.2f}")
        if repository:
            hub.push(output, repository)
    trainer.accelerator.wait_for_everyone()
    return scores


def _train_and_dev(data: Any, dev: Any, recipe: Recipe, seed: int) -> tuple[list, list]:
    corpus = read_corpus(data)
    if dev is not None:
        parts = {"train": corpus, "dev": read_corpus(dev)}
    else:
        kept, held_out = split_records(corpus.records, (1 - recipe.dev_share, recipe.dev_share), seed)
        parts = {"train": Corpus(kept, corpus.notes), "dev": Corpus(held_out)}
    logger.info(short_report(parts))
    if not any(record["entities"] for record in parts["train"].records):
        raise InputError("The training records hold no entities. Give labelled data.")
    return parts["train"].records, parts["dev"].records


def _lexicon_sources(sources: list, vectors: Mapping[str, PathLike], old: Any) -> tuple[BuiltLexicon, list]:
    """Give the vocabulary and vectors to start from, and the terms to add."""
    folders = [source for source in sources if not isinstance(source, tuple) and Path(source).is_dir()]
    if len(folders) > 1:
        raise InputError(
            "Give one built lexicon at most. `softlexicon lexicon build` can join their sources."
        )
    if old and (folders or vectors):
        raise InputError("A model that trains further keeps its own vectors. Give it term lists only.")
    start = (
        BuiltLexicon(old.tokenizer.vocabulary, sources=["the model that it started from"])
        if old
        else BuiltLexicon.load(Path(folders[0]))
        if folders
        else BuiltLexicon()
    )
    for table, path in vectors.items():
        if table not in starting.SIZE_SETTINGS:
            raise InputError(f"There are no {table!r} vectors. Use {', '.join(starting.SIZE_SETTINGS)}.")
        start.vectors[table] = read_vectors(path)
    return start, lexicons.read_all_terms([source for source in sources if source not in folders])
