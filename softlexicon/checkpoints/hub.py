"""Pushing a finished checkpoint to the Hub."""

from huggingface_hub import HfApi

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike

# An earlier model's graph, shards, vocabulary or code would be loaded with the new files.
REPLACED = ["onnx/*", "*.safetensors", "*.json", "*.txt", "*.tsv", "*.py"]


def prepare_repository(name: str, public: bool) -> str:
    """Check the login, make the repository, and give its full id. It must be private unless `public`."""
    api = HfApi()
    try:
        api.whoami()
        repository = api.create_repo(name, private=not public, exist_ok=True).repo_id
        api.auth_check(repository, write=True)  # `exist_ok` hides a refusal to write
        is_private = api.model_info(repository).private
    except Exception as error:  # the client's errors share no narrower class
        raise InputError(
            f"The Hub gave no access to {name} ({type(error).__name__}). "
            "Check the name and the network, and run `hf auth login` with a token that may write."
        ) from error
    if not is_private and not public:
        raise InputError(f"{repository} exists and is public. Choose another name, or add --public.")
    return repository


def push(folder: PathLike, repository: str) -> None:
    try:
        HfApi().upload_folder(
            folder_path=str(folder),
            repo_id=repository,
            commit_message="Add the trained model",
            delete_patterns=REPLACED,
        )
    except Exception as error:
        raise InputError(
            f"The model is saved, but the push failed ({type(error).__name__}). "
            f"Try again with: hf upload {repository} {folder} . --delete 'onnx/*'"
        ) from error
