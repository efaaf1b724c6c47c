"""What an engine is asked, and the hits that it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from ..text.dates import BEIJING
from ..text.typed import dig

_NAMES = """
ad=andorra ae=united_arab_emirates af=afghanistan al=albania am=armenia ao=angola ar=argentina at=austria au=australia
az=azerbaijan ba=bosnia_and_herzegovina bb=barbados bd=bangladesh be=belgium bf=burkina_faso bg=bulgaria bh=bahrain
bi=burundi bj=benin bn=brunei bo=bolivia br=brazil bs=bahamas bt=bhutan bw=botswana by=belarus bz=belize ca=canada
cf=central_african_republic cg=congo ch=switzerland cl=chile cm=cameroon cn=china co=colombia cr=costa_rica cu=cuba
cv=cape_verde cy=cyprus cz=czech_republic de=germany dj=djibouti dk=denmark do=dominican_republic dz=algeria
ec=ecuador ee=estonia eg=egypt er=eritrea es=spain et=ethiopia fi=finland fj=fiji fr=france ga=gabon gb=united_kingdom
ge=georgia gh=ghana gm=gambia gn=guinea gq=equatorial_guinea gr=greece gt=guatemala hn=honduras hr=croatia ht=haiti
hu=hungary id=indonesia ie=ireland il=israel in=india iq=iraq ir=iran is=iceland it=italy jm=jamaica jo=jordan
jp=japan ke=kenya kg=kyrgyzstan kh=cambodia km=comoros kp=north_korea kr=south_korea kw=kuwait kz=kazakhstan
lb=lebanon li=liechtenstein lk=sri_lanka lr=liberia ls=lesotho lt=lithuania lu=luxembourg lv=latvia ly=libya
ma=morocco mc=monaco md=moldova me=montenegro mg=madagascar mk=north_macedonia ml=mali mm=myanmar mn=mongolia
mr=mauritania mt=malta mu=mauritius mv=maldives mw=malawi mx=mexico my=malaysia mz=mozambique na=namibia ne=niger
ng=nigeria ni=nicaragua nl=netherlands no=norway np=nepal nz=new_zealand om=oman pa=panama pe=peru pg=papua_new_guinea
ph=philippines pk=pakistan pl=poland pt=portugal py=paraguay qa=qatar ro=romania rs=serbia ru=russia rw=rwanda
sa=saudi_arabia sd=sudan se=sweden sg=singapore si=slovenia sk=slovakia sn=senegal so=somalia ss=south_sudan
sv=el_salvador sy=syria td=chad tg=togo th=thailand tj=tajikistan tm=turkmenistan tn=tunisia tr=turkey
tt=trinidad_and_tobago tw=taiwan tz=tanzania ua=ukraine ug=uganda us=united_states uy=uruguay uz=uzbekistan
ve=venezuela vn=vietnam ye=yemen za=south_africa zm=zambia zw=zimbabwe
"""
COUNTRIES = {entry[:2]: entry[3:].replace("_", " ") for entry in _NAMES.split()}
DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_EARLIEST = date(1970, 1, 2)


def day_after(day: date) -> date:
    """For engines whose range stops short of its end."""
    return day if day == date.max else day + timedelta(days=1)


@dataclass(frozen=True)
class Query:
    """One page of a search, cut to fit an engine: a filter is set only if that engine honours it.

    Attributes:
        text: The keywords.
        count: How many results are wanted.
        time_range: `day`, `week`, `month` or `year`.
        since: The first day that is wanted.
        until: The last day that is wanted.
        sites: Where results must lie, each as `host` or `host/path`. `include_domains` has the hosts alone.
        exclude_domains: Where they must not.
        language: In lower case, such as `en` or `zh-tw`.
        region: A country code in lower case.
        topic: `news`, or None for the whole web.
        safe_search: `off`, `moderate` or `strict`.
        include_content: Whether the pages' text is wanted.
        extra: The user's own fields for the engine's API.
        tool_call_id: That of the model's call.
        page: Counts from 0.
        cursor: What `next_page` returned for the page before.
        now: When the search began.
    """

    text: str
    count: int = 5
    time_range: str | None = None
    since: date | None = None
    until: date | None = None
    sites: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    language: str | None = None
    region: str | None = None
    topic: str | None = None
    safe_search: str | None = None
    include_content: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict)
    tool_call_id: str | None = None
    page: int = 0
    cursor: Any = None
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def include_domains(self) -> list[str]:
        return list(dict.fromkeys(site.partition("/")[0] for site in self.sites))

    @property
    def with_sites(self) -> str:
        """The text followed by `site:` operators, for engines that have no field for domains."""
        wanted = " OR ".join(f"site:{site}" for site in self.sites)
        return " ".join(filter(None, [self.text, wanted, *(f"-site:{site}" for site in self.exclude_domains)]))

    @property
    def range_start(self) -> datetime | None:
        # The moment at which `time_range` begins.
        return self.now - timedelta(days=DAYS[self.time_range]) if self.time_range else None

    @property
    def has_dates(self) -> bool:
        return bool(self.since or self.until)

    @property
    def first_day(self) -> date | None:
        """The first day that both `since` and `time_range` allow."""
        return max(filter(None, [self.since, self.range_start and self.range_start.date()]), default=None)

    @property
    def since_date(self) -> str | None:
        """`first_day` as YYYY-MM-DD."""
        return self.first_day.isoformat() if self.first_day else None

    @property
    def until_date(self) -> str | None:
        """`until` as YYYY-MM-DD."""
        return self.until.isoformat() if self.until else None

    @property
    def period_name(self) -> str:
        # The period as it was asked for, which is the same on any day.
        dates = f"{self.since or ''}..{self.until or ''}" if self.has_dates else None
        return " ".join(filter(None, [self.time_range, dates]))

    @property
    def closed_range(self) -> tuple[date, date]:
        """The first and the last day, for engines that need both. An open end lies before the web, or is today."""
        today = self.now.astimezone(BEIJING).date()  # no engine's day begins earlier
        first = self.first_day or min(_EARLIEST, self.until or today)
        return first, self.until or max(first, today)

    @property
    def lang(self) -> str | None:
        # The language without its region or script.
        return self.language and self.language.partition("-")[0]

    @property
    def traditional(self) -> bool:
        return self.language in ("zh-tw", "zh-hk", "zh-mo", "zh-hant")

    @property
    def safe(self) -> bool | None:
        # Safe search, for engines where it is only on or off.
        return None if self.safe_search is None else self.safe_search != "off"


@dataclass
class Hit:
    """One row as the engine sent it. Any field may hold anything: the core checks and cleans it.

    Args:
        title: The page's title.
        url: Its address.
        snippet: Text, or a list of passages.
        date: When it was published, in any common spelling.
        site_name: The name of its site.
        content: Its whole text.
    """

    title: Any = None
    url: Any = None
    snippet: Any = None
    date: Any = None
    site_name: Any = None
    content: Any = None

    @classmethod
    def of(cls, row: Any, title: str = "title", url: str = "url", **paths: str) -> "Hit":
        """Read a JSON `row`. `title`, `url` and `paths` give each field's dotted path, or several parted by spaces."""
        paths = {"title": title, "url": url, **paths}
        if isinstance(row, dict) and "".join(paths.values()).isidentifier():  # plain names, as most are
            return cls(**{name: row.get(path) for name, path in paths.items()})
        return cls(**{name: dig(row, *path.split()) for name, path in paths.items()})
