import subprocess

import pytest
from support.database import free_port
from support.datax import job
from support.mysql import MariadbServer, with_options


def cipher(datax, db, options, **login):
    """That of a reader's connection."""
    datax.run(job(with_options(db, options).query("show session status like 'Ssl_cipher'", **login), datax.to_file()))
    return datax.written().decode().strip().split(",")[1].strip('"')


def refused(datax, db, options, *mentions):
    datax.fails(job(with_options(db, options).query("select 1"), datax.to_file()), *mentions)


@pytest.mark.parametrize("options, encrypted", [
    ("", True), ("useSSL=false", False), ("sslMode=DISABLED", False), ("sslMode=REQUIRED", True),
    ("useSSL=true&verifyServerCertificate=false", True), ("useSSL=false&requireSSL=true", True),
    ("sslMode=VERIFY_CA&serverSslCert={data}/ca.pem&tlsVersions=TLSv1.2", True),
    ("useSSL=false&useCompression=true&characterEncoding=gbk&serverTimezone=Asia/Shanghai&autoReconnect=true", False),
])
def test_default_authentication_with_and_without_tls(datax, mysql, options, encrypted):
    # The server does not know a new account's password by heart yet.
    user = f"new_{mysql.name}"
    mysql.sql(f"create user {user} identified by 'fresh-pw'; grant select on {mysql.name}.* to {user}")
    options = options.format(data=mysql.server.home / "data")
    assert bool(cipher(datax, mysql, options, username=user, password="fresh-pw")) == encrypted


@pytest.mark.parametrize("options", [
    "useSSL=true", "verifyServerCertificate=true", "sslMode=VERIFY_CA", "sslMode=VERIFY_IDENTITY",
    "sslMode=VERIFY_IDENTITY&serverSslCert={data}/ca.pem", "serverSslCert={data}/client-cert.pem",
])
def test_a_certificate_that_fails_its_check_is_refused(datax, mysql, options):
    refused(datax, mysql, options.format(data=mysql.server.home / "data"), "SSL")


@pytest.mark.parametrize("options", ["requireSSL=true", "useSSL=true", "useSSL=true&verifyServerCertificate=false",
                                     "sslMode=REQUIRED", "sslMode=verify-full", "serverSslCert=/nowhere.pem"])
def test_no_login_is_sent_to_a_server_without_tls(datax, mariadb, options):
    logins = "select count(*) from mysql.general_log where command_type = 'Connect' and argument like '%nobody%'"
    with mariadb.global_settings(log_output="'TABLE'", general_log=1):
        reader = with_options(mariadb, options).query("select 1", username="nobody")
        datax.fails(job(reader, datax.to_file()), "TLS", "does not offer")
    assert mariadb.sql(logins) == ["0"]


def test_both_sides_prove_who_they_are(datax, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-keyout", key, "-out", certificate, "-subj", "/CN=127.0.0.1", "-addext",
                    "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    with MariadbServer(settings=f"--ssl-key={key} --ssl-cert={certificate} --ssl-ca={certificate}") as server:
        db = server.create_database()
        db.sql("create user known identified by 'known-pw' require x509; grant all on *.* to known;"
               "create table dst(v int)")
        options = f"sslMode=VERIFY_IDENTITY&serverSslCert={certificate}"
        assert cipher(datax, db, options)
        login = {"username": "known", "password": "known-pw"}
        datax.fails(job(with_options(db, options).query("select 1", **login), datax.to_file()), "Access denied")
        known = with_options(db, f"{options}&sslCert={certificate}&sslKey={key}")
        datax.run(job(known.query("select 7", **login), known.writer(**login)))
        assert db.sql("select * from dst") == ["7"]


@pytest.mark.parametrize("options, mention", [
    ("trustCertificateKeyStoreUrl=file:/trust.jks", "serverSslCert"),
    ("useSSL=true&clientCertificateKeyStoreUrl=file:/me.jks", "key store"),
    ("enabledSSLCipherSuites=TLS_AES_256_GCM_SHA384", "enabledsslciphersuites"),
    ("tlsVersions=TLSv9", "TLSv9"), ("sslMode=strong", "sslMode"), ("requireSSL=ture", "requireSSL"),
    ("connectTimeout=soon", "connectTimeout"), ("socksProxyHost=127.0.0.1", "socksproxyhost"),
])
def test_options_that_cannot_be_honoured_are_refused(datax, mariadb, options, mention):
    refused(datax, mariadb, options, "jdbcUrl", mention)


def test_session_variables_and_several_hosts(datax, my):
    db = with_options(my, "sessionVariables=sql_mode='ANSI_QUOTES,NO_ZERO_DATE',div_precision_increment=1")
    db.url = db.url.replace("//", f"//{my.server.host}:{free_port()},")
    datax.run(job(db.query('select "v" / 3 from (select 1 v) t'), datax.to_file()))
    assert datax.written() == b"0.3\n"


def test_a_wrong_password_is_not_retried(datax, my):
    result = datax.fails(job(my.query("select 1", password="wrong-password"), datax.to_file()), "Access denied")
    assert "wrong-password" not in result.log and "again" not in result.log
