"""English names of countries by ISO code, for the countries that Tavily accepts."""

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
