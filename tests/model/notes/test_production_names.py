"""What an ACCESS.md names as production, in the forms that people write."""

import random

import pytest
from support.shell import PROJECT

from hub_checks.model.notes.production_parser import parse

FORMS = {
    "a section": (
        """## Production
Ask Maria first, e.g. in #ops-alerts. Deploys are blue-green, from `main`, and read-only access is fine.
- Kube context: eks-main, eks-dr
- AWS profile `acme` (account 123456789012), region eu-west-1
- Hosts: `web1.acme.com` and 10.0.4.7 (staging is `s1.acme.com`)
- The `payments` namespace
- Azure subscription: Acme Retail
- Owner: maria@acme.com
- Runbook: https://wiki.acme.com/ops
- orion
- Backups run nightly
## Staging
- context: eks-next
""",
        "eks-main,eks-dr,acme,123456789012,web1.acme.com,10.0.4.7,payments,Acme Retail,orion",
    ),
    "an environment column": (
        """| Environment | Context | Namespace | URL | Notes |
|---|---|---|---|---|
| Staging (copy of production) | blue | shop | https://beta.acme.com | like `green` |
| **Production** | green | shop | https://shop.acme.com/api | on-call only |
| pre-prod | amber | shop | | |
""",
        "green,shop.acme.com",
    ),
    "a column for each environment": (
        "| | Staging | Production |\n|-|-|-|\n| Profile | acme-2 | acme-1 |\n"
        "| Region | eu-west-1 | eu-west-2 |\n| Workspace | next | default |\n",
        "acme-1,default",
    ),
    "a row among the services": (
        "## Services\n\n| Service | Where |\n|---|---|\n| Staging | `https://next.acme.com` |\n"
        "| Production | `https://shop.fly.dev` |\n| Production DB | postgres://app@db.acme.com:5432/shop |\n"
        "| Staging DB | postgres://app@db.acme.com:5432/next |\n| Grafana | https://grafana.acme.com |\n",
        "shop.fly.dev,db.acme.com/shop",
    ),
    "a flag": (
        "Host | Production? | Owner\n-|-|-\natlas | yes | kim\nhermes | no | kim\n~~zeus~~ | yes | kim\n",
        "atlas",
    ),
    "kinds and names": (
        "## Production\n\n| Kind | Name |\n|-|-|\n| context | `prod` |\n| app | shop |\n"
        "| host | deploy@web1 |\n",
        "prod,shop,web1",
    ),
    "lists": (
        """## Machines
- `atlas.acme.com` (production), `hermes.acme.com` (staging)
- Production: context `main-eu`; staging: context `next-eu`
- `zeus-1` is production.
- Use `ci-runner` to deploy to production.
- AWS profile acme-prod
- Prod
  - ssh deploy@bastion.acme.com
  - namespaces:
    - billing
- Dev
  - `box-7`
""",
        "atlas.acme.com,main-eu,zeus-1,acme-prod,bastion.acme.com,billing",
    ),
    "commands": (
        "**Production**\n\n```sh\n# get in\nexport AWS_PROFILE=main\n"
        "kubectl --context eu-1 -n shop get pods\n```\n"
        "Reach it with `psql $PROD_DATABASE_URL`.\n\n**Sandbox**\n\n- `eu-2`\n",
        "main,eu-1,shop,PROD_DATABASE_URL",
    ),
    "names before kinds": (
        "| Name | Type | Production |\n|-|-|-|\n| main-eu | context | yes |\n| bastion | host | yes |\n"
        "| next-eu | context | |\n",
        "main-eu,bastion",
    ),
    "running text": (
        "The production cluster is `atlas` and the staging cluster is `hermes`.\n\n"
        "Production:\n- prod\n\nTry things on `box-1`.\n\n**Live**\n\n```yaml\nhosts:\n  - alpha\n```\n",
        "atlas,prod,alpha",
    ),
    "nothing": (
        """## Non-production
- `blue-1`
## Staging and production
Production needs the owner's word. The product is production-ready.
- Production deploys go through CI, from the branch `production`.
<!-- Production: `example-1` -->
## Production
None yet.
- TBD
## Code
| Repo | Checkout |
|-|-|
| acme/prod-infra | ~/code/prod-infra |
## Undo
| Live change | Rollback command |
|-|-|
| Scaled up | `kubectl scale deploy/web --replicas 2` |
""",
        "",
    ),
}


def production(text):
    return [name for name, _, is_production in parse(text) if is_production]


@pytest.mark.parametrize("form", FORMS)
def test_production_is_read_and_nothing_else(form):
    text, names = FORMS[form]
    assert ",".join(production(text)) == names


@pytest.mark.parametrize("name", ["ACCESS.md.jinja", ".hub/folder/ACCESS.md.j2"])
def test_the_template_names_nothing_until_its_table_has_a_row(name):
    text = (PROJECT / "template" / name).read_text()
    assert production(text) == []
    header = "| Kind | Name |\n|---|---|\n"
    assert production(text.replace(header, f"{header}| Kube context | main |\n")) == ["main"]


def test_shuffled_pieces_never_crash_it_and_give_no_name_without_production():
    chance = random.Random(20)
    pieces = [piece for text, _ in FORMS.values() for piece in text.replace("\n", " \n ").split(" ")]
    for _ in range(300):
        words = chance.choices(pieces, k=40)
        parse(" ".join(words))
        assert production(" ".join(word for word in words if not {"prod", "live"} & parts(word))) == []


def parts(word):
    return {word.lower()[at : at + 4] for at in range(len(word))}
