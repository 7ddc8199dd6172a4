"""The words that the context rules know."""

from __future__ import annotations


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.split())


# Ordinary words that stand where a value might: "the password is required".
COMMON = _words(b"""a an the and or but if not no nor of in on at to for from by with without as is are was
    were be been it its this that these those there here then than so too very also only just still now never
    always again same other another each every any all some none both more most less one two three four six
    ten twelve we you they he she i me my our your their his her them us who which what when where while why
    how can cannot could may might must shall should will would do does did done has have had get got set see
    ask use via per out off up over under into inside within after before until once since unless because
    about above below between through elsewhere somewhere kept held sent shown known unknown given taken
    written hidden chosen reset unset lost gone new old long short weak strong wrong right bad good fine safe
    empty blank valid invalid incorrect optional mandatory necessary present absent true false null nil yes
    undefined default auto manual random plain plaintext text string str bytes bool boolean int integer number
    object array list dict map type value name field input output prompt file path env environment variable
    function callback argument parameter option options config data read write case sensitive secure insecure
    private public temporary unique different identical least minimum maximum characters chars length days
    months todo tbd pending missing local remote external internal stdin basic bearer digest
    keychain keyring keepass keepassxc bitwarden lastpass dashlane vault manager store item entry doppler
    policy login email sso ldap oauth hash bcrypt scrypt argon needs need uses lives works expires changes
    contains requires returns means like such either whether otherwise instead include omit
    contact check team owner vaultwarden cyberark""")
# What samples and local set-ups use, and what secrets are named after.
STOCK = _words(b"""admin administrator root user username guest test testing tests demo foo bar baz foobar qux
    pass pw pwd postgres postgresql mysql mariadb redis mongo mongodb rabbitmq minioadmin elastic changeit
    db database prod production staging stage dev development qa uat ci app api key keys service svc server
    host client account master main primary replica readonly backup shared ops infra aws gcp azure github
    grafana jenkins docker kube cluster tls ssl ssh cert auth creds ref eu us west east something whatever
    anything anonymous tiger""")
# A value made of words that include one of these describes a secret and is none.
DESCRIBING = (b"passw", b"passphrase", b"secret", b"token", b"credential", b"apikey", b"pwd", b"psk")
PLACEHOLDERS = (
    *b"redacted placeholder changeme change-me change_me replaceme masked notreal".split(),
    *b"xxxx xxxxx *** ... -here _here".split(),
)
# These also turn up in what people choose.
PLACEHOLDER_WORDS = tuple(b"example replace your dummy sample omitted removed hidden insert fake".split())
# Before an @, these make a login on a host.
ACCOUNTS = _words(b"root admin user ubuntu deploy git pi ops core postgres vagrant centos debian")

# Between a name and its value in a sentence.
CONNECTORS = _words(
    b"is was are to be now still currently its it's becomes remains reads value use using ist es est"
)
PREPOSITIONS = _words(b"for of on in at from to with we i you that which has will should")
# After one of these, what follows is an id or a place and not the secret.
# The first of them can be as long and as random as a token.
RANDOM_ID_WORDS = _words(b"""id ids uuid guid sha sha1 sha256 md5 hash hashed digest checksum fingerprint
    thumbprint request trace arn name named called item entry path prefix starts ends ending accessor serial
    etag kid jti cursor nonce signature integrity public pub""")
ID_WORDS = RANDOM_ID_WORDS | _words(b"""commit commits revision rev merged branch tag build release version
    ticket issue pr job run file fix bug see under image pod node instance manager policy field""")
