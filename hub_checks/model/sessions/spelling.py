"""The runs of three letters that English and programmers' words have: about a quarter of all."""

# Two letters, and then each letter that may follow them. Counted in 10,000 words of this project and of
# Python's standard library.
_FOLLOWERS = """
aaacrt ababcefilorsuy acacdefhiklmoqrstuy adabcdefghijlmoprstvxy aeeilmnrsx afaefikorstu agaegilmnorsy ahae
aidefgklmnrstvx ajeio akaeilprsy alabcefghiklmnoprstuvwxy amabdeilmopsz anabcdeghiklnostuvwy
apabcdehilmopqrstw aqu arabcdefgijklmnoprstuvwy asacdefhijklmnopstuvxy atabcdefhilmnoprstuvwy aucdfglnrstx
avaeioy awadiklnors axdefhilopstuv aybehilmnosw azeiouy babcdgiklnprstvxz bbeior bccdloprs bdabeir
beacdefghilnrstvwxy bfaino bgcr bhaeo biacdefgklnost bjces bkadiu blaeikotuy bmaiop bnao boabcdgilmnorstuvx
bpabflnory bqu braceiou bscdefhikopty btaefilmnorsuy bucdfgilmnrsty bvi bwr bxy byaegnprt bzirt
cabcdfilmnprstuv cbiru ccaceilotu cdaefil ceabcdefghilmnprst cfagilu cgei chacdefhilmnoprstuy
ciabdefiklmnoprst cjs ckabcefghilnoprstuwy claehinopsu cmadeops cnafotu coacdefgilmnoprsuv cpaptuy cqu
craceilotuy cseiostv ctadeilmnorsuxy cuaeilmprst cvaefmp cwdi cxix cyabcgprt dabcegilmnprstuvy
dbaehimnoprtuy dcahlmot ddacdeiloprst deabcdefgijlmnopqrstvx dfadfiloprs dgemor dhe diacdefgklmnorstuvx djau
dkei dleilory dmaeios dnadei doabcefgilmnoprstuvwz dpaeorw dqu draceilosvy dsacehiptuw dtadehiouy
duabcefhlmnprst dvaei dwair dyiln eabcdfghklmnprstuv ebabhiloprsuy ecadefghiklmnorstuvy edabcdefgilnoprstuwy
eebdfiklmnprstvxz efacdefilmnoprstu egaegimoruy ehaeilo eicdglmnoprtv ejaeos ekadeilms elacdefilmnopstuvwy
emabcdefgilmopsuv enacdefghijklmnoqrstuvwy eobflmnpruv epacdefhiloprstu eqhlsuw erabcdefghiklmnoprstuvwy
esacdefghiklmnopqrstuwy etabcdefghiklmnoprstuvwxy eucdeioprsx evaeinost ewacdefhilnoprstvw exacdehilnoprst
eyabcefgnoprsw ezaeot fabciklmnrstuv fbeo fcenory fdeiors feabcdefilnrstw ffbcdefilosv fge fha
fiacdefglnorstvx fjo fka flaeiotuy fmaet fnamr fobclnorsu fpadr fqd fraeiosu fscdehimprty ftaehikmoprsw
fudlnrstz fva fwas fxn fyis gabcgilmnprstuv gba gccdilmo gdbei geabcdijlmnorstx gfaiu ggaeilrsy ghabelopstu
giabcdefgnorstv glaeiopsuy gmaet gnaeimosu goacdeilmnoprstuv gpagr graceginopu gseilmpuy gtehmuy
guaeilmnorst gva gwai gzit habcdeiklnprstuvy hbao hcabcdltx hdabilor heabcdefilmnorstuvxy hflu hheo
hibcdefglmnoprstv hke hlaeioy hmaemos hnaeio hoabcdegilmnoprstuw hpacpu hql hraceiosu hsbeop htcefilmpstw
hubfgkmnprst hwi hydps iabdglmnrst ibacdefilmnprsuxy icaefhiklmoprstuy idacdegilnorstuxy iecdfjlmnrstvw
ifacefijlnorty igadefghimnprsu iho iid ijno ikeiu ilabcdefghilmostuxy imaegimoprstu
inabcdefghijklmnopqrstuvw ioabcdlmnoprstu ipaefhiklmoprstuvx iqu iracdefilmnoprstwy isabcdefghijklmnopqrstuy
itabcdefhiklmnopqrstuvwxyz iumsy ivaeimx ixcefilmnoprstu iya izaeio jabcmnprsv jcl jecfnsw jinprst jmn
jobehipru jpeg jre jso jti judglmns jwt jyt kaabdfghmnpry kbiou kcadho kdafinot keadefilnprstuwy kfils
kgnprsu kho kibcdelmnprtv kkei klaeioy kms knaeou kobfinpruv kpao kqu krceo ksceilptuw kteiorsy kuabcpst kva
kwadilos labcdeghikmnprstuvwxyz lbaeou lchlmosu ldacdefiknoprstuv leabcdefgilmnoprstvwx lfadiorsw lgeotu
lheo liabcdefghkmnopstuvz ljou lkdeis llabcdefimnoprstuvy lmaefos lnaeosu loabcdegijnoprstuvwy lpaefghlnrsty
lreiopu lsacehinopty ltadehimoswz luacdegkmnprst lvaei lwai lyacginpstz lzm maabcdghijklnprstvxyz
mbacdeilopsuy mcalopt mdacilqx meabcdefghilmnorstwxyz mfadei mgert mheo mibcdgklmnorstuxz mkdeflnpst
mlbceiklnory mmaeimosuy mnaceoqs mobcdgijmnrstuvz mpadefghilnorstuvwy mqc mraceo mscdeghiltv mtaiopr
muclmnstx mven myfps mzn naabcdfgilmnoprstuvy nbadilosuy ncacdeghilnorstuy ndabcdefghilmoprstuvwy
neacdefgilmnopqrstvwxy nfaeilmorstu ngacefilnoprstuw nhaei niacdefglmnopqstvxz njaeou nkaeins nlaeioy
nmaeiopu nnaeiostuwxy nobcdefghilmnopqrstuvwxy npailmoruxy nquv nraeoptu nsacefhilmopstuwy
ntabcefhiklnoprstuy nuabdegilmopstx nvaehimorswx nwahiors nxr nybdikmostw nzei oacdlmrstu obabeijlostuvy
ocacdehikoprstu odabdeimnoprsuwy oefrstvwx ofafiotu ogaefghilnorsuy ohinou oicdlnstz ojaeisu okabdeiknsuv
oladeiklnostuvwy omabefhiklmnoprstu onabcdefgijklmnopqrstuvwyz oobdfgklmnprstvz opabcdefhilmnopqrstuy oqa
orabcdefgiklmnoprstwy osaefhikmnopqstux otadefhinoprstvwxy oubcdgilnprsty ovaeiy owabcdehilnstuw
oxabcdefimoprsy oyeims ozei pabcdgilmnqrstuwy pbakmoy pcaclno pdabefimo peacdefglmnopqrstu pfdilorux pgemprs
phaeiopqrsy picdefklmnprtx pkegl plaeiouy pmaeior pnagpu pocdegiklmnoprstuw ppaceilmorstuvy pqrs praceilosu
psacefhikqtuy ptadefhilnoprsuy pubelmnprst pve pwadhinou pycdefgilmprstvwx qam qct qdn qec qhe qlacdips qna
qrst qsilov quaeiox qvy qwei rabcdfgiklmnprstuvwy rbailorsuy rcadefhilmnoprsuy rdacefilmorsuw
reabcdefghijlmnopqrstuvwy rfacdeilortu rgabceilnoprstuv rhaeo riabcdefgklmnopstvxyz rju rkadefilostuw
rlacdefijlmoprsuy rmacdefilopstu rnacegiost roabcdefghijklmnopqrstuvwxyz rpacehiklmortu rqu rraceimnopsuy
rsacdehikoptuyz rtabcefhilnoprstuvyz ruabcdeflmnpst rvabeit rwabir rxo ryabcdfiloprstuvw
sabcfgijklmnprstvwxy sbaiu scaehikloprtuy sdaeiklns seabcdefghlmnpqrstuvwy sfdehiortuy sgbdeips
shabdeilmnopruw siabcdefglmnorstvxz sjaor skefistuy slaceimopuy smabdeiost snadeimotuy soabcefklmnopruw
spaehikloruxy sqalru sraceov ssacdefhiklmnoptuwxy stabcdefghilmnoprsuwy suabcdefgilmnprst svceinrz swadeiopr
sxcf sybmnps szp tabcdfgiklmnprstuvwxy tbadelopruyz tcabghlmnopstuwy tdabeilors teabcdefgklmnoprstuvwx
tfdilopqruvy tglorz thadefhiklmnorsuy tiabcdefglmnoprstvxz tkcdeinw tlaeiosy tmadelopqrstu tnacefopu
toabcdefgjklmnoprstuvwx tpadegiloprsuw tqu tracefgilmnopstuy tsacdefikoptuvwx ttaeiklopry tuabcdefgimnprstv
tvaflx twaegior txmtz tydilp tzdfinops uacdglmnrst ubacdefghijlmnopqrstuy uccdehikrt udbefgikos uedeilnrsu
ufeflos ugaeghilmsu uicdelnrstv ukks uladefiklnopstuy umabehimnpstu unabcdefghiklmnopqrstuvwxz uoiptu
upabcdegiklopstw urabcdefgilnopqrstvy usadehiklprstuy utabcdefghiloprstuw uuei uviwx uxbi uys uzz
vabcgilnprstu vbay vcachirv vde veacdlmnprstuy vfdprs vhe viacdeglnorstv vly vmeos vnuw vociklnopruw vpen
vro vsbc vto vuel vwix vxuw vyz wabcdiklnprstvwy wbau wcho wdabeos weabdeilnrsvz wfdi wge whaeiosy
wicdefgklnprst wleiy wnaegilpstv wobknoru wpao wraeio wsdegikopst wthoru wuip wva wwaiw wxy xaabcdefimprtu
xbabcdfmr xccehilostu xdbcdefgio xeabcdeflnprs xfabcdefir xhaeit xibcdefklmnostv xkce xlaeis xmaelo xnau
xofprtx xpaefilmor xraeu xschimptu xtbceghilmrsuvwxy xunpt xvai xwo xxx xyz xzt yadmnr ybaeo ycaghlost
ydabeor yeabdlnprstx yfi ygeorw yho yienot yladeio ymabdelmoprst ynacotux yoflnru ypaehiorty yreiu
ysaciqrtyz ytehior yuc yvei ywahor yze zabpt zda zedhlmnors zfi zigjlnp zli zma zna zohmnop zpalor zshi ztae
zulr zyc
"""
_USUAL = frozenset(group[:2] + letter for group in _FOLLOWERS.split() for letter in group[2:])


def count_odd_runs(word: str) -> int:
    """How many of the runs in a lowercase word are not among them."""
    return sum(word[at : at + 3] not in _USUAL for at in range(len(word) - 2))
