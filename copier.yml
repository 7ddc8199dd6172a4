# No tasks and no extensions, so that `copier copy` needs no --trust.
# Never tighten a validator: on update Copier silently resets an answer that no longer passes.
_min_copier_version: "9.19"
_subdirectory: template

# A user's files are rendered once. Skipping them is not enough: an update would delete or revive them.
_exclude:
  - __pycache__
  - .DS_Store
  - |
    {% if _copier_operation == 'update' %}
    /hub.yml
    /ACCESS.md
    /.bigfiles-allow
    /.secrets-allow
    /checks
    /goals
    /journal
    /ledger
    /memory
    /monitors
    /REMINDERS.md
    /ops
    /projects
    /.claude/agents/*
    !/.claude/agents/{{ persona_agent }}.md
    {#- Any edit of the long rules would clash with the short ones. The runtime merges those afterwards. #}
    {%- if short_rules is not defined %}
    /AGENTS.md
    {%- endif %}
    {#- Files that git ignores, of which it has no copy. The runtime lists them as names with % for /. #}
    {%- for hub in [_copier_conf.dst_path, '.'] %}
    {%- for link in (hub ~ '/.git/hub/ignored/%*') | fileglob %}
    {{ link | basename | replace('%', '/') }}
    {%- endfor %}{% endfor %}
    {% else %}
    /.hub/updated
    {% endif %}

_message_after_copy: |
  The hub's files are written. Next, inside it, run: bin/setup
_message_after_update: |
  Rules and runtime are updated; your notes and hub.yml were not touched.
  Check `git status` for conflicts, then commit.

persona:
  type: str
  help: The role that agents play in this hub
  choices: |
    {% for path in (_copier_conf.src_path ~ '/personas/*.md') | fileglob | sort %}
    - {{ path | basename | splitext | first }}
    {% endfor %}

role:
  type: yaml
  when: false
  default: |
    {% set text %}{% include 'personas/' ~ persona ~ '.md' %}{% endset %}
    {{ text.split('---\n')[1] | from_yaml | to_json(ensure_ascii=False) }}

client:
  type: str
  help: Who the work is for, such as Acme Corp
  validator: &one_line_name >-
    {% for value in [client, owner] if value is defined %}
    {% if not value.strip() or value | regex_search('[\x00-\x1f\x7f-\x9f\u2028\u2029]') %}
    Give a name, on one line.
    {% endif %}{% endfor %}

owner:
  type: str
  help: Who the agents work for (your name)
  validator: *one_line_name

name:
  type: str
  help: The hub's short name, used for its remote, checkouts and windows
  default: >-
    {% set plain = client.lower().replace('ß', 'ss').replace('æ', 'ae').replace('œ', 'oe').translate(''.maketrans(
      'àáâãäåāăąçćčďđèéêëēėęěğìíîïīıłľñńňòóôõöøōőřśšşșťţțùúûüūůűýÿźżž',
      'aaaaaaaaacccddeeeeeeeegiiiiiillnnnoooooooorsssstttuuuuuuuyyzzz')) -%}
    {% set words = plain | regex_replace("['’\u0300-\u036f]", '') | regex_findall('[a-z0-9]+') -%}
    {{ (words | join('-'))[:30].strip('-') or 'client-' ~ (client | sha1)[:6] }}-{{ persona }}
  validator: >-
    {% if not name | regex_search('^[a-z0-9][a-z0-9-]{0,63}\Z') %}
    Use up to 64 of a-z, 0-9 and -, starting with a letter or digit.
    {% endif %}

model:
  type: str
  help: The model for deep-work sessions and the persona's agent
  default: "{{ role.model }}"
  validator: "{% if model.split() != [model] %}Give one model name, such as sonnet.{% endif %}"

# The answers below only fill in the user's files, so an update neither asks for them nor records them.

folders:
  type: yaml
  ask: &first_copy "{{ persona_agent is not defined }}"
  help: The work areas, such as [projects/app, ops/ci-cd]
  default: "{{ role.folders | to_json }}"
  validator: >-
    {% if folders is not sequence or folders is string or folders is mapping or not folders %}
    Give a list of at least one folder, such as [projects/app, ops/ci-cd].
    {% else %}{% set agents = [persona] %}{% for folder in folders %}
    {% set agent = (folder | string).removeprefix('projects/').replace('/', '-') %}
    {% if not folder | string | regex_search('^(projects|ops)/[a-z0-9][a-z0-9_-]{0,63}\Z') %}
    {{ folder }} is not projects/NAME or ops/NAME, with a NAME of a-z, 0-9, - and _.
    {% elif agent in agents %}
    {{ folder }} would be a second agent called {{ agent }}. Pick another name.
    {% endif %}{% set _ = agents.append(agent) %}{% endfor %}{% endif %}

code_owner:
  type: str
  ask: *first_copy
  help: The GitHub owner of repos that are named without one (optional)
  default: ""
  validator: >-
    {% if code_owner and not code_owner | regex_search('^\w[\w.-]*\Z') %}
    Give one account or organisation, such as acme.
    {% endif %}

repos:
  type: yaml
  ask: *first_copy
  help: The client's code repos, such as [acme/api, acme/infra=~/code/infra]
  default: []
  validator: >-
    {% if repos is not sequence or repos is string or repos is mapping %}
    Give a list, such as [acme/api].
    {% else %}{% for repo in repos %}
    {% if not repo | string | regex_search('^((\w[\w.-]*/)?[\w.][\w.-]*|\w[\w.+@-]*:[\w.+:@~/-]+|[~/][^\n\r`=|]+)(=[^\n\r`]+)?\Z') %}
    {{ repo }} is not OWNER/NAME or OWNER/NAME=CHECKOUT.
    {% elif not (repo | string).split('=')[0] | regex_search('[/:]') and not code_owner %}
    {{ repo }} has no owner. Write OWNER/NAME or give a code owner.
    {% endif %}{% endfor %}{% endif %}

remote:
  type: str
  ask: *first_copy
  help: A box that agents reach over SSH, as user@host or user@host:port (optional)
  default: ""
  validator: >-
    {% set port = (remote | regex_search(':\d+\Z') or ':22')[1:] | int %}
    {% if remote and not (remote | regex_search('^(\w[\w.-]*@)?\w[\w.-]*(:\d+)?\Z') and 0 < port < 65536) %}
    Write user@host or user@host:port.
    {% endif %}

remote_key:
  type: str
  ask: "{{ persona_agent is not defined and remote != '' }}"
  help: The path of that box's SSH key, such as ~/.ssh/acme (optional)
  default: ""
  validator: "{% if '\n' in remote_key %}Give the key's path, never the key.{% endif %}"

remote_dir:
  type: str
  ask: "{{ persona_agent is not defined and remote != '' }}"
  help: The directory that commands run in on that box (optional)
  default: ""

staging_url:
  type: str
  ask: *first_copy
  help: A URL that the doctor checks (optional)
  default: ""
  validator: >-
    {% if staging_url and not staging_url | regex_search('^https?://[^\s/@]+(/\S*)?\Z') %}
    Give an http:// or https:// address with no login in it.
    {% endif %}

secrets:
  type: yaml
  ask: *first_copy
  help: The names (never the values) of the secrets that this work needs, such as [grafana-token]
  default: []
  validator: >-
    {% if secrets is not sequence or secrets is string or secrets is mapping
      or secrets | map('string') | map('regex_search', '^[a-z0-9][a-z0-9-]*\Z') | reject | list %}
    Give a list of names made of a-z, 0-9 and -, such as [grafana-token].
    {% endif %}

briefing:
  type: str
  ask: *first_copy
  help: The local time of the weekday briefing
  default: "08:00"
  validator: >-
    {% if not briefing | regex_search('^([01]?\d|2[0-3]):[0-5]\d\Z') %}Write HH:MM, such as 08:00.{% endif %}

claude:
  type: str
  ask: *first_copy
  help: The command that starts Claude Code, or your wrapper around it
  default: claude
  validator: "{% if not claude.strip() %}Give a command, such as claude.{% endif %}"

claude_config_dir:
  type: str
  ask: *first_copy
  help: That install's config folder (empty means the wrapper's own, or ~/.claude)
  default: ""

effort:
  type: str
  ask: *first_copy
  help: The effort of deep-work sessions
  choices:
    the client's default: ""
    low: low
    medium: medium
    high: high
    xhigh: xhigh
    max: max
  default: ""

agent_model:
  type: str
  ask: *first_copy
  help: The model of folder agents and specialist agents
  default: sonnet
  validator: "{% if agent_model.split() != [agent_model] %}Give one model name, such as sonnet.{% endif %}"

briefing_model:
  type: str
  ask: *first_copy
  help: The model that writes the briefing
  default: haiku
  validator: "{% if briefing_model.split() != [briefing_model] %}Give one model name, such as haiku.{% endif %}"

brain_paths:
  type: yaml
  ask: *first_copy
  help: Folders, files or globs outside the hub for search to cover, such as [~/code/infra/docs]
  default: []
  validator: >-
    {% if brain_paths is not sequence or brain_paths is string or brain_paths is mapping
      or brain_paths | reject('string') | list %}
    Give a list of paths, such as [~/code/infra/docs].
    {% endif %}

embed_model:
  type: str
  ask: *first_copy
  help: An Ollama model for search by meaning, such as nomic-embed-text (optional)
  default: ""

ollama_url:
  type: str
  ask: "{{ persona_agent is not defined and embed_model != '' }}"
  help: Where Ollama listens
  default: http://localhost:11434
  validator: >-
    {% if not ollama_url | regex_search('^https?://\S+\Z') %}Give an http:// or https:// address.{% endif %}

auto_sync:
  type: bool
  ask: *first_copy
  help: Push the hub's notes unattended?
  default: true

bmad:
  type: bool
  ask: *first_copy
  help: Install the BMAD planning skills during setup? They need Node 20.12 or later
  default: false

# The file name of the persona's agent. It outlives a change of persona, so that edits to the file are
# merged instead of deleted. Being recorded last, it also tells an update from a first copy.
persona_agent:
  type: str
  ask: false
  default: "{{ persona }}"

# Commands that also answer to their own name in bin/.
short_commands:
  type: yaml
  when: false
  default: [brain, briefing, context, doctor, journal, monitor, new, remind, remote, schedule, secret, setup,
            sync, work]

git_hooks:
  type: yaml
  when: false
  default: [pre-commit, prepare-commit-msg, commit-msg, post-commit, pre-merge-commit, pre-rebase,
            post-checkout, post-merge, post-rewrite, pre-push]

shims:
  type: yaml
  when: false
  default: [rm, find, rsync]

folder_agents:
  type: yaml
  when: false
  default: |
    {% for folder in folders %}
    {{ folder.removeprefix('projects/').replace('/', '-') | to_json }}: {{ folder }}
    {% endfor %}
