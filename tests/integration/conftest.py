import pytest
from support.datax import Datax
from support.postgres import PostgresServer


@pytest.fixture
def datax(tmp_path):
    return Datax(tmp_path)


@pytest.fixture(scope="session")
def postgres_server():
    with PostgresServer() as server:
        yield server


@pytest.fixture
def pg(postgres_server):
    return postgres_server.create_database()
