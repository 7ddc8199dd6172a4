"""Commands that would change production ask. They are text for the guard to read, and none is run."""

import json
import os

import pytest
from support.bare_hubs import bare_hub
from support.shell import write

from hub_checks.adapters.hosts.dialect import BEFORE_TOOL, Event
from hub_checks.base.hub import Hub
from hub_checks.features.guard import everyday, policy
from hub_checks.features.guard.production import edits
from hub_checks.features.guard.situation import Situation

ACCESS = """# Access

## Production

| Kind | Name |
|---|---|
| Context | `green`, `main-us` |
| Namespace | payments |
| AWS profile | acme |
| AWS account | 123456789012 |
| Host | web1.acme.com, `*.live.acme.com`, localhost:5433 |
| Workspace | prod |
| Project | acme-4711 |
| Subscription | Acme Retail |
| Docker context | swarm-1 |
| App | shop |
| Database | postgres://app@db.acme.com/shop, `$PROD_DATABASE_URL` |
| Bucket | s3://acme-uploads |

## Staging

- Context: `blue`
- Database: postgres://app@db.acme.com/next
"""
KUBECONFIG = """apiVersion: v1
clusters:
- cluster:
    server: https://k8s.live.acme.com:6443
  name: hidden
contexts:
- context:
    cluster: hidden
    user: me
  name: renamed
- name: shared
  context: {cluster: other, namespace: payments}
- context:
    cluster: arn:aws:eks:eu-west-1:123456789012:cluster/one
  name: eks
current-context: "%s"
"""
NAMED = """
kubectl --context green apply -f web.yaml
kubectl --context=main-us rollout restart deploy/web
kubectl --context renamed scale deploy/web --replicas 2
kubectl --context eks frobnicate
kubectl --context shared apply -f web.yaml
kubectl --context third -npayments set image deploy/web web=a
kubectl --context third apply -f payments.yaml
kubectl --context green exec web -- touch /srv/x
kubectl --context green delete pod web-1
helm upgrade web ./chart --kube-context green
HELM_KUBECONTEXT=green helm upgrade web ./chart
KUBECONFIG=~/green.yaml kubectl apply -f web.yaml
kubectl config use-context green && kubectl apply -f web.yaml
kubectx green; kubectl apply -f web.yaml
for c in blue green; do kubectl --context $c apply -f web.yaml; done
sudo -E bash -c 'kubectl --context green apply -f web.yaml'
aws --profile acme ecs update-service --service web
AWS_PROFILE=acme aws lambda invoke --function-name f out
export AWS_PROFILE=acme; aws s3 cp a.txt s3://any/
env AWS_PROFILE=admin aws sqs send-message --queue-url q
aws-vault exec acme -- terraform apply
AWS_PROFILE=admin ./scripts/rotate.sh
AWS_PROFILE=acme npx cdk deploy
aws s3 sync dist s3://acme-uploads/site
gcloud run deploy web --project acme-4711
gcloud config set project acme-4711 && gcloud run deploy web
gcloud --configuration work run deploy web
az vm start -n a --subscription 'Acme Retail'
az account set -s 0000-aa && az vm start -n a
TF_WORKSPACE=prod terraform apply
terraform workspace select prod && terraform apply -auto-approve
terraform apply -var-file=prod.tfvars
terraform -chdir=live apply
cd live && tofu import a.b c
pulumi up -s acme/web/prod
docker --context swarm-1 compose up -d
DOCKER_HOST=ssh://web docker restart api
docker context use edge && docker compose up -d
ssh deploy@web1.acme.com 'sudo systemctl restart api'
ssh web systemctl restart api
ssh -p 22 api.live.acme.com 'echo 1 > /etc/flag'
ssh web
bin/hub remote systemctl restart api
ssh box 'psql -h db.acme.com shop -c "update a set b = 1 where c"'
scp app.tar web:/srv/
rsync -a dist/ deploy@web1.acme.com:/srv/
curl -X POST https://web1.acme.com/api/flush
curl -d a=1 api.live.acme.com/jobs
psql postgres://app@db.acme.com:5432/shop -c 'insert into a values (1)'
psql -h db.acme.com -d shop -c 'alter table a add b int'
psql 'host=db.acme.com dbname=shop' -c 'insert into a values (1)'
PGHOST=db.acme.com PGDATABASE=shop psql -c 'insert into a values (1)'
psql -p 5433 -c 'insert into a values (1)'
psql "$PROD_DATABASE_URL" -c 'insert into a values (1)'
source .env.live && psql "$DATABASE_URL" -c 'insert into a values (1)'
export $(cat .env.live | xargs) && npm run migrate
dotenv -e .env.live -- npx prisma migrate deploy
DATABASE_URL=postgres://db.acme.com/shop python manage.py migrate
DATABASE_URL=postgres://db.acme.com/shop pytest
cd live && npx prisma migrate deploy
heroku config:set A=1 -a shop
cd live && fly deploy
cd live && git push heroku main
make deploy CONTEXT=green
make deploy ENV=prod
./deploy.sh main-us
kubectl --context green label ns a b=c
kubectl --context green exec -it web -- bash
aws --profile acme events put-rule --name a
psql -h db.acme.com shop
mongosh mongodb://db.acme.com/shop --eval 'db.a.insertOne({})'
ansible-playbook site.yml -l web1.acme.com
"""
PASSING = """
kubectl --context green get pods -n payments
kubectl --context green logs -f deploy/web
kubectl --context green rollout status deploy/web
kubectl --context green describe deploy web | grep Image
kubectl --context green apply --dry-run=server -f web.yaml
kubectl --context green diff -f web.yaml
kubectl --context green port-forward svc/web 8080:80
kubectl --context green auth can-i create pods
kubectl --context green exec web -- ls /srv
kubectl config use-context green
kubectl apply -f web.yaml
kubectl --context blue -n payments apply -f overlays/prod
kubectl --context blue rollout restart deploy/shop
kubectl --context green-2 apply -f web.yaml
AWS_PROFILE=acme kubectl --context blue apply -f web.yaml
helm --kube-context green list
helm template web ./chart --kube-context green
aws --profile acme s3 ls
aws --profile acme ec2 describe-instances
aws --profile acme sts get-caller-identity
aws sso login --profile acme
aws s3 cp s3://acme-uploads/a.txt . --profile acme
aws s3 cp s3://acme-uploads/a.txt s3://scratch/
aws --profile acme-dev ecs update-service --service web
export AWS_PROFILE=acme; gh pr create --title green --body 'Tried on main-us'
AWS_PROFILE=acme npm run build
gcloud run services list --project acme-4711
gcloud config set project acme-4711
az vm list --subscription 'Acme Retail'
terraform -chdir=live plan
terraform workspace select prod
cd live && terraform init && terraform output
cd live && terraform workspace select next && terraform apply
docker --context swarm-1 ps
docker --context swarm-1 compose logs api
docker compose up -d
docker build -t shop --target prod .
ssh web 'uptime; tail -n 50 /var/log/api.log | grep ERROR'
ssh web systemctl status api
ssh web docker ps
bin/hub remote uptime
ssh -N -L 5433:db.acme.com:5432 web
ssh -J web1.acme.com box systemctl restart api
ssh staging.live.acme.com systemctl restart api
scp web:/var/log/api.log .
curl -s https://web1.acme.com/health
curl -d url=https://web1.acme.com localhost:3000/check
psql -h db.acme.com shop -c 'select count(*) from a'
psql -h db.acme.com next -c 'insert into a values (1)'
psql shop -c 'insert into a values (1)'
pg_dump postgres://db.acme.com/shop > dump.sql
heroku logs -a shop
heroku config:set A=1 -a shop-next
git commit -m 'Deploy to web1.acme.com'
git push origin prod
grep -rn web1.acme.com docs; mkdir prod; echo main-us
make logs CONTEXT=green
NODE_ENV=prod npm start
mvn package -P prod
ssh web 'systemctl is-active api; crontab -l; env'
nc -zv web1.acme.com 443
mongosh mongodb://db.acme.com/shop --eval 'db.a.find().limit(1)'
npm run migrate
cd live && npx prisma generate && go test -run TestMigrate ./...
cd live && gh api repos/a/b/issues -f body="It migrates now"
"""


@pytest.fixture
def place(tmp_path, home, monkeypatch):
    """A hub that names production, and a machine whose tools are all set to something else."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "KUBE", "DOCKER_", "PG", "TF_"))]:
        monkeypatch.delenv(name)
    root, work = bare_hub(tmp_path / "hub"), tmp_path / "work"
    write(root / "hub.yml", f"{(root / 'hub.yml').read_text()}remote:\n  host: me@web\n")
    edge = {"Name": "edge", "Endpoints": {"docker": {"Host": "ssh://me@web1.acme.com"}}}
    for path, text in {
        root / "projects/app/ACCESS.md": ACCESS,
        home / ".kube/config": KUBECONFIG % "blue",
        home / "green.yaml": json.dumps(
            {"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "green"}}]}
        ),
        home / ".aws/config": "[profile admin]\nrole_arn = arn:aws:iam::123456789012:role/Admin\n",
        home / ".config/gcloud/configurations/config_work": "[core]\nproject = acme-4711\n",
        home / ".azure/azureProfile.json": subscriptions(is_default=False),
        home / ".docker/contexts/meta/ab12/meta.json": json.dumps(edge),
        home / ".ssh/config": "Include conf.d/*\nHost *\n  User me\n",
        home / ".ssh/conf.d/acme": "Host web w1\n  HostName web1.acme.com\n",
        work / "payments.yaml": "kind: Service\nmetadata:\n  namespace: payments\n",
        work / ".env.live": "DATABASE_URL=postgres://db.acme.com/shop\n",
        work / "live/.env": 'DATABASE_URL="postgres://db.acme.com/shop"\n',
        work / "live/.terraform/environment": "prod",
        work / "live/fly.toml": "app = 'shop'\n",
        work / "live/.git/config": '[remote "heroku"]\n\turl = https://git.heroku.com/shop.git\n',
    }.items():
        write(path, text)
    return root, work


def subscriptions(is_default):
    return "\ufeff" + json.dumps(
        {"subscriptions": [{"id": "0000-aa", "name": "Acme Retail", "isDefault": is_default}]}
    )


def situation_in(place, folder="projects/app"):
    situation = Situation(Hub(str(place[0])), str(place[1]))
    situation.folder = folder
    return situation


def reason(place, text, folder="projects/app"):
    """Why the hook asks, if that is for production's sake."""
    situation = situation_in(place, folder)
    verdict = None if everyday.is_everyday(situation, text) else policy.judge(situation, text)
    return verdict.why if verdict and verdict.rule.startswith("production") else ""


def test_a_change_asks_however_it_names_production(place):
    assert [text for text in NAMED.strip().split("\n") if not reason(place, text)] == []
    assert reason(place, "ssh web reboot") == (
        "reboot may change host web1.acme.com, which projects/app/ACCESS.md names as production"
    )


def test_reading_and_other_environments_pass(place):
    assert {text: why for text in PASSING.strip().split("\n") if (why := reason(place, text))} == {}


@pytest.mark.parametrize(
    ("setting", "value", "change", "harmless"),
    [
        (
            ".kube/config",
            KUBECONFIG % "green",
            "kubectl apply -f a.yaml",
            "kubectl --context blue apply -f a",
        ),
        (".kube/config", KUBECONFIG % "renamed", "helm upgrade a .", "kubectx blue && helm upgrade a ."),
        (".kube/config", KUBECONFIG % "green", "./deploy.sh", "./deploy.sh staging"),
        (".aws/config", "[default]\nsso_account_id=123456789012", "aws s3 mb s3://a", "aws s3 ls"),
        (".config/gcloud/active_config", "work", "gcloud run deploy a", "gcloud run deploy a --project b"),
        (".azure/azureProfile.json", subscriptions(True), "az vm start -n a", "az vm show -n a"),
        (
            ".docker/config.json",
            '{"currentContext": "swarm-1"}',
            "docker compose up",
            "docker -c default run a",
        ),
        ("AWS_PROFILE", "acme", "aws s3 mb s3://a", "aws s3 mb s3://a --profile other; npm test"),
        ("TF_WORKSPACE", "prod", "terraform apply", "terraform plan"),
        ("VAULT_ADDR", "https://vault.live.acme.com", "vault kv put a b=c", "vault kv get a"),
        (
            "PGHOST",
            "pg.live.acme.com",
            "psql -c 'create table a ()'",
            "psql -h localhost -c 'create table a ()'",
        ),
        ("DATABASE_URL", "postgres://db.acme.com/shop", "bin/rails db:migrate", "gh pr merge 1"),
    ],
    ids=lambda value: value[:20],
)
def test_it_asks_when_production_is_only_current(place, home, monkeypatch, setting, value, change, harmless):
    assert not reason(place, change)
    if setting.isupper():
        monkeypatch.setenv(setting, value)
    else:
        write(home / setting, value)
    assert (bool(reason(place, change)), reason(place, harmless)) == (True, "")


def test_a_private_folders_names_are_guarded_and_not_shown(place, home):
    write(place[0] / "projects/app/PRIVATE.md", "")
    write(place[0] / "ops/ci/ACCESS.md", "")
    write(home / ".kube/config", KUBECONFIG % "green")
    assert (
        reason(place, "kubectl apply -f a", "ops/ci")
        == "kubectl may change what a private folder names as production"
    )
    assert "green" in reason(place, "kubectl apply -f a")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_a_file_in_another_encoding_still_guards(place, encoding):
    write(place[0] / "projects/app/ACCESS.md", f"Café\n{ACCESS}".replace("\n", "\r\n").encode(encoding))
    assert reason(place, "kubectl --context green apply -f a")


def test_an_edit_asks_only_if_it_takes_a_name_out(place):
    path = str(place[0].resolve() / "projects/app/ACCESS.md")

    def lost(**arguments):
        verdict = edits.judge_edit(
            situation_in(place), Event("", BEFORE_TOOL, {"tool_input": arguments}), path
        )
        return verdict.why.partition(" out of")[0] if verdict else ""

    def patch(body):
        return f"*** Begin Patch\n*** Update File: {path}\n@@\n{body}\n*** End Patch\n"

    assert lost(old_string=", `main-us`", new_string="") == "it takes main-us"
    assert lost(old_string="## Production", new_string="## Formerly") == "it takes green"
    assert lost(old_str="`blue`", new_str="`blue`, `green`") == "it takes green"
    assert lost(content="# Access\n") == "it takes green"
    assert lost(command=patch("-| App | shop |")) == "it takes shop"
    assert lost(command=f"*** Delete File: {path}") == "it may take a name"
    assert lost(old_string="| App | shop |", new_string="| App | shop, cart |") == ""
    assert lost(content=f"{ACCESS}\n## Services\n") == ""
    assert lost(command=patch(" | App | shop |\n+| App | cart |")) == ""

    folder = os.path.dirname(path)
    rewriting = [
        f"sed -i /green/d {path}",
        f"echo > {path}",
        f"rm -r {folder}",
        f"cd {folder}; mv ACCESS.md b",
    ]
    assert [text for text in rewriting if not reason(place, text)] == []
    assert [reason(place, text) for text in (f"echo a >> {path}", f"cat {path}", f"rm {folder}/b.md")] == [
        ""
    ] * 3
