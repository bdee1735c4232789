import pytest

from softlexicon.annotation.options import Options
from softlexicon.server.service import Service
from tests.support.serving import serving


@pytest.fixture(scope="session")
def code_table(tmp_path_factory):
    path = tmp_path_factory.mktemp("codes") / "codes.tsv"
    path.write_text("51.2300\t腹腔镜下胆囊切除术\n51.2200\t胆囊切除术\n47.0900\t阑尾切除术\n", "utf-8")
    return f"手术={path}"


@pytest.fixture(scope="session")
def service(checkpoint, code_table):
    return Service(checkpoint, Options(code_table=[code_table]))


@pytest.fixture(scope="module")
def client(service):
    with serving(service) as client:
        yield client
