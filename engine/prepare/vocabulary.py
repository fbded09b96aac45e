"""What the words of a column's name suggest."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


IDENTIFIERS = _words(
    "id ids uid uuid guid identifier identifiant matricule matricula ssn iban инн شناسه معرف"
)
CODES = _words(
    "code codes codigo zip zipcode postcode postal pincode plz postleitzahl cep sku isbn ean upc barcode "
    "fips geoid cusip codice kod kodu код артикул cpf cnpj رمز کد کدپستی کدملی"
)
PHONES = _words("ip phone telephone telefon tel fax mobile تلفن موبایل")
LEADERS = _words("id codigo код شناسه کد")
"""Words that mark an ID or a code from the front of a name too."""
SERIALS = _words("no nr num number numero nummer # key ref serial account numer numarası номер شماره رقم")
THINGS = _words(
    "customer client respondent subject participant patient person individual employee student user member "
    "firm company case sample specimen record order invoice ticket kunde kunden cliente "
    "cust emp item artikel "
    "مشتری دانشجویی پرسنلی پرونده"
)
"""What a row stands for. In the singular, the numbers under such a word name one, and do not count them."""
COUNTERS = _words("index idx row rowid rownames unnamed obs sno ردیف")
COUNTS = _words("of count total per n num avg mean sum تعداد")
AXES = _words("x y z age depth dose distance")
"""Measures that may well be taken in even steps."""
LINKS = _words("i you my your our the is are has have with by in on for to")
"""Words that make a name a phrase, whose last word no longer says what the column is."""
GROUPS = _words(
    "label labels class classes target cluster group species segment diagnosis cultivar variety outcome "
    "gt gnd truth classe klasse groupe gruppe grupo clase برچسب کلاس گروه خوشه"
)
LONE_GROUPS = _words("shape")
"""Only as a whole name: "cell shape" is a rating."""
CATEGORIES = _words(
    "region channel type category gender sex country state province county district city zone site "
    "store branch department departement dept batch status ethnicity race occupation brand product produit "
    "session seance judge juge subject participant sexe sexo geschlecht منطقه استان جنسیت نوع"
)
YEARS = _words("year yr annee jahr ano anno سال السنة سنة")
DATE_PARTS = YEARS | _words("quarter month day weekday mois jour monat mes ماه روز")
DATES = _words("date datetime timestamp datum fecha تاریخ")
EVENTS = _words("day dob born birthday joined signup registered created updated opened closed start end")
REMARKS = _words("note notes comment comments remark remarks description text review توضیحات")
OUTCOMES = _words(
    "churn churned churns response responded responder exited attrition default defaulted survived converted "
    "conversion fraud fraudulent purchased subscribed renewed retained cancelled canceled died death "
    "readmitted result abwanderung kundigung abandono ریزش 流失"
)
DEMOGRAPHICS = _words(
    "age gender sex education educ edu marital ethnicity race nationality occupation income region country "
    "alter geschlecht bildung sexe edad sexo genero سن جنسیت تحصیلات 年龄 性别"
)
LATITUDES = _words("lat latitude latitud latitudine breitengrad enlem широта 纬度 緯度 위도")
LONGITUDES = _words("lon lng long longitude longitud longitudine langengrad boylam долгота 经度 経度 경도")
SURVEY_TOOLS = _words(
    "startdate enddate status ipaddress progress durationinseconds finished recordeddate responseid "
    "recipientlastname recipientfirstname recipientemail externalreference externaldatareference "
    "locationlatitude locationlongitude locationaccuracy distributionchannel userlanguage qrecaptchascore "
    "responseset respondentid collectorid emailaddress firstname lastname customdata submitdate lastpage "
    "startlanguage seed datestamp ipaddr refurl interviewtime starttime completiontime submissiontime "
    "validationstatus submittedby deviceid qtotalduration qrelevantidduplicatescore qrelevantidfraudscore"
)
"""The columns that Qualtrics, SurveyMonkey, LimeSurvey, Forms and Kobo add, with only their letters kept."""
SURVEY_TIMERS = ("firstclick", "lastclick", "pagesubmit", "clickcount")
"""Likewise, at the end of a question's name."""
PEOPLE = _words(
    "customer cust client user member account buyer shopper household donor patient kunde kunden cliente "
    "email card مشتری 客户"
)
ORDERS = _words("order invoice transaction receipt basket bill bestellung rechnung factura facture فاکتور")
AMOUNTS = _words(
    "amount spend spent total revenue sales value dollars paid payment turnover betrag umsatz montant "
    "importe مبلغ 金额"
)
PRICES = _words("price unitprice preis prix precio قیمت 单价")
QUANTITIES = _words("quantity qty units items menge anzahl quantite cantidad تعداد 数量")
_UNSPACED_ID = re.compile("([编編学學工账帳卡单單][号號]|番号|번호|代[码碼]|编码|コード|코드)$")
_ENDS_IN_ID_BY_CHANCE = re.compile(r"(ac|pa|lip|val|gr|flu|liqu|sol|hum|cov|rap|o|hybr|^[abkm])id$")
_JOINED_SERIAL = re.compile(rf"\b({'|'.join(sorted(THINGS))}|seq|obs)(id|no|nr|num|number|nummer)\b")


def words_of(name: str) -> list[str]:
    """CustomerID, customer_id, customerid and "Customer ID (new)" all give customer, id."""
    bare = _UNSPACED_ID.sub(" id", re.sub(r"\(.*?\)|\[.*?\]", "", name))
    plain = unicodedata.normalize("NFKD", bare.replace("°", "o "))
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower().replace("ي", "ی").replace("ك", "ک")
    return re.findall(r"[^\W\d_]+|#", _JOINED_SERIAL.sub(r"\1 \2", spaced.removeprefix("what is your ")))


def ends_in_id(word: str) -> bool:
    """As townid does, and acid does not."""
    return word.endswith("id") and not _ENDS_IN_ID_BY_CHANCE.search(word)


def is_phrase(words: list[str]) -> bool:
    """As "sales by region" and a survey's questions are."""
    return len(words) > 4 or (len(words) > 1 and bool(LINKS & set(words[:-1])))
