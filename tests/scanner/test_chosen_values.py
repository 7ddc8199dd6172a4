"""Values that look like something else, and the reverse. ¦ keeps a literal from looking like a secret."""

import base64
import json

import pytest

from hub_checks.scanner.scan import mask, scan

CHOSEN = [
    *(
        "h@rb¦0ur77",
        "summer¦@548",
        "2027¦winter",
        "cobalt¦.velvet",
        "maple¦_lantern",
        "@dmin¦2027",
        "tundra¦!",
    ),
    *(
        "passion¦fruit",
        "morning¦sailing",
        "OpenYour¦Eyes42!",
        "WINTER¦HARBOUR",
        "4E3F¦3A1FAF",
        "[KIa¦m<T%nD8og",
    ),
]
CERTAIN_PLACES = [
    "DB_PASSWORD¦={}",
    "Server=db;User Id=sa;Password¦={};Encrypt=true",
    "host=db user=app password¦={} sslmode=require",
    "jdbc:postgresql://db/app?user=ops&password¦={}",
    "postgres://app:¦{}@db:5432/app",
]
LEAKS = [
    "Server=db; Uid=sa; Pwd=<<word>>; Port=3306",
    "cache.acme.test:6380,password=<<titled>>,ssl=True",
    "Data Source=db;User ID=sa;Password={<<symbolic>>};",
    "app:<<joined>>@tcp(db:3306)/app",
    "spring.datasource.password=<<word>>",
    "password: <<joined>>",
    "The password is <<joined>>.",
    "The password is <<titled>>.",
    "JWT_SECRET=<<joined>>",
    'resource "kubernetes_secret" "db" {\n  data = {\n    conn = "<<pw>>"\n  }\n}',
    "Token for the sandbox, in case the job dies overnight and someone has to redo it all:\n\n<<opaque>>",
    "The bot's token is <<opaque>>",
    "The password is <<pin>>.",
    "SFTP user ops, password <<joined>>, port 2222",
    "wachtwoord: <<human>>",
    "lösenord: <<human>>",
    "HOST   USER   PASSWORD\ndb1    app    <<pw>>",
    "$ echo $DB_PASSWORD\n<<pw>>",
    '{"Name":"/prod/db","Type":"SecureString","Value":"<<human>>"}',
    "The Heroku key is <<uuid>>",
    "The refresh token we got from the vendor's portal last week after the long call was <<opaque>>",
    "Made a token for the nightly build (`<<opaque>>`) and it works",
    "kind: Secret\nstringData:\n  smtp: <<simple>>",
    "kubectl create secret generic mail --from-literal=user=ops --from-literal=smtp=<<simple>>",
    "secretGenerator:\n- name: db\n  literals:\n  - conn=<<pw>>",
]
MANIFESTS = [
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  username: cmVwb3J0aW5n\n  conn: {}\n",
    "apiVersion: v1\ndata:\n  conn: {}\nkind: Secret\nmetadata:\n  name: db\n",
    "kind: ConfigMap\ndata:\n  release: Summer2027\n---\nkind: Secret\ndata:\n  conn: '{}'\n",
    "items:\n- apiVersion: v1\n  data:\n    conn: |\n      {}\n  kind: Secret\n",
    json.dumps({"apiVersion": "v1", "data": {"conn": "{}"}, "kind": "Secret"}),
    json.dumps({"kind": "Secret", "metadata": {"name": "db"}, "data": {"conn": "{}"}}, indent=2),
]
LOOK_ALIKES = [
    "kind: SealedSecret\nspec:\n  encryptedData:\n    password: <<b64>><<b64>>\n    api-key: <<b64>><<b64>>",
    "password: AgB" + "<<b64>>" * 8,
    "encrypted_password: <<b64>>",
    "DB_PASSWORD=encrypted:<<b64>>",
    "password: md5<<hex>>",
    "kind: Secret\ndata:\n  password: cGFzc3dvcmQ=\n  host: ZGIuYWNtZS50ZXN0",
    "kind: Secret\nstringData:\n  username: reporting\n  conn: ${CONN}",
    "kind: ConfigMap\ndata:\n  release: Summer2027\n---\nkind: Secret\nmetadata:\n  name: db",
    "Image pull secrets:  default-dockercfg-x7k2p",
    "Image pull secrets: harbor2",
    "imagePullSecrets:\n  - regcred2",
    "tlsSecret: wildcard2027",
    "Created secret regcred2 in the namespace.",
    "changed it to pass startOffset=0",
    "Just pass `timeoutMs=500`",
    "All checks pass: Node20+Chrome",
    "The password check uses minLength=12.",
    "username: HTTP_Read1",
    "password: password\nlun_id: <<hex>>",
    "connect(host=server, password=entered)",
    "The password is straightforward.",
    "The password for deploy@web01 is unchanged",
    "Server=db;User Id=myUsername;Password=myPassword;",
    "parsep://AppID:MasterKey@Hostname",
    "https://oauth2:ACCESS_TOKEN@git.acme.test/a.git",
    "DB_PASSWORD=from_vault",
    "DB_PASSWORD=unchanged",
    "password: {{ .Values.pw | b64enc }}",
    "The secret regcred2 is missing",
    "declare const apiKey: apigwv2.ApiKey;",
    "## Login\n\nGo to the portal and pick AcmeSSO2.",
    "DB_PASSWORD=/run/secrets/db",
    "The next page's cursor is <<opaque>>-<<opaque>>_<<opaque>>",
]


def values(text):
    return [text.encode()[finding.start : finding.end].decode() for finding in scan(text.encode())]


@pytest.mark.parametrize("place", CERTAIN_PLACES)
def test_where_only_a_password_can_stand_any_value_is_one(place):
    for chosen in (value.replace("¦", "") for value in CHOSEN):
        assert values(place.replace("¦", "").format(chosen)) == [chosen]


@pytest.mark.parametrize("template", LEAKS)
def test_the_value_and_nothing_else_is_found(template, fake):
    for _ in range(5):
        text, value = fake.fill(f"# Notes\n\n{template}\n\nDone.\n")
        assert values(text) == [value], text


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_a_kubernetes_secret_is_found_under_any_key(manifest, fake):
    for chosen in (fake.joined(), fake.human(), fake.hex()):
        encoded = base64.b64encode(chosen.encode()).decode()
        assert values(manifest.replace("{}", encoded)) == [encoded]


def test_a_plain_value_beside_sealed_ones_is_found(fake):
    text, value = fake.fill("spec:\n  encryptedData:\n    token: <<b64>><<b64>>\n  token: <<opaque>><<hex>>")
    assert values(text)[0].endswith(value)
    assert len(values(text)) == 1


def test_tokens_that_no_word_announces_are_masked_whole(fake):
    def safe(length):
        return f"{fake.text(length - 8)}_{fake.text(3)}-{fake.text(3)}"

    for rule, token in {
        "launchdarkly-token": f"sdk-{fake.uuid()}",
        "salesforce-refresh-token": f"5Aep861{fake.text(30)}.{safe(50)}",
        "salesforce-access-token": f"00D{fake.text(12)}!AQ{fake.text(40)}.{fake.text(50)}",
        "entra-refresh-token": f"1.A{safe(53)}.AgABAwEAAA{safe(700)}",
        "microsoft-account-token": f"M.C519_BAY.0.U.-{fake.text(50)}!{fake.text(60)}*{fake.text(90)}$",
        "onepassword-secret-key": "-".join(["A3", *(fake.text(size).upper() for size in (6, 11, 5, 5, 5))]),
        "opaque-token": f"Z9{safe(120)}",
        # A known prefix in a shape that its vendor has never used.
        "prefixed-token": f"glsa_{fake.text(22)}",
    }.items():
        assert mask(f"They sent {token} today")[0] == f"They sent [masked: {rule}] today"


def test_a_remark_does_not_end_a_list_of_recovery_codes(fake):
    codes = [fake.blocks()[:13] for _ in range(3)]
    assert values("Recovery codes:\n- {} (used)\n- lost one\n- {}\n- {}".format(*codes)) == codes


@pytest.mark.parametrize("template", LOOK_ALIKES)
def test_a_look_alike_is_left_alone(template, fake):
    for _ in range(5):
        text, _ = fake.fill(template)
        assert not scan(text.encode()), text


@pytest.mark.parametrize(
    ("key", "value", "is_found"),
    [
        ("db", "h@rb0" + "ur77", True),
        ("webhook-url", "https://hooks.acme.test/x/Zk29fQm1Lw0" + "pXv8Rt4Yb7Nc3", True),
        ("db", "orders_2027", False),
        ("email", "ops1@acme.test", False),
        ("url", "https://grafana.acme.test/d/overview?orgId=1", False),
    ],
)
def test_a_key_named_like_a_setting_does_not_excuse_a_secret(key, value, is_found):
    encoded = base64.b64encode(value.encode()).decode()
    assert bool(scan(f"kind: Secret\ndata:\n  {key}: {encoded}\n".encode())) == is_found
