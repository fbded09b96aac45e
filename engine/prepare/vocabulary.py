"""What the words of a column's name suggest."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


IDENTIFIERS = _words(
    "id ids uid uuid guid identifier zip zipcode postcode pincode plz phone telephone tel fax ssn sku "
    "isbn ean upc barcode fips iban شناسه کد معرف"
)
CODES = _words("code codes codigo رمز")
SERIALS = _words("no nr num number numero nummer # key ref serial account شماره رقم")
COUNTERS = _words("index idx row rowid rownames unnamed obs sno ردیف")
COUNTS = _words("of count total per n num avg mean sum تعداد")
GROUPS = _words(
    "label labels class classes target cluster group species segment diagnosis cultivar variety outcome "
    "gt gnd truth shape classe klasse groupe gruppe grupo clase برچسب کلاس گروه خوشه"
)
CATEGORIES = _words(
    "region channel type category gender sex country state province county district city zone site "
    "store branch department batch status ethnicity race brand product produit session seance "
    "judge juge subject participant منطقه استان جنسیت نوع"
)
YEARS = _words("year yr annee jahr ano anno سال السنة سنة")
DATES = _words("date datetime timestamp datum fecha تاریخ")
EVENTS = _words("day dob born birthday joined signup registered created updated opened closed start end")
REMARKS = _words("note notes comment comments remark remarks description text review توضیحات")
_ENDS_IN_ID_BY_CHANCE = re.compile(r"(ac|pa|lip|val|gr|flu|liqu|sol|hum|cov|rap|o|hybr|^[abkm])id$")


def words_of(name: str) -> list[str]:
    """CustomerID, customer_id and "Customer ID (new)" all give customer, id."""
    plain = unicodedata.normalize("NFKD", re.sub(r"\(.*?\)|\[.*?\]", "", name))
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower().replace("ي", "ی").replace("ك", "ک")
    return re.findall(r"[^\W\d_]+|#", spaced)


def ends_in_id(word: str) -> bool:
    """As customerid does, and acid does not."""
    return word.endswith("id") and not _ENDS_IN_ID_BY_CHANCE.search(word)
