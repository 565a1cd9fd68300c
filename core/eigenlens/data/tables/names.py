"""What the name of a column says about it."""

import re

_ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|identifier|barcode)$|^id[\W_])|[a-z](Id|ID)$"
    r"|^(?i:(row|sample|subject|patient|user|customer)id|row[\W_]?names?)$"
)
_CODE = re.compile(
    r"(?i)(^|[\W_])(code|zip|zipcode|postcode|fips|isbn)$|^iso[\W_]"
    r"|^(sample|subject|patient|participant|respondent|case|record)([\W_]*(no|nr|num|number)\.?)?$"
)
_COUNTER = re.compile(
    r"(?i)(#|№|no\.?|nr\.?|index|idx|obs|unnamed: \d+|level_0"
    r"|(row|line|serial|sl?|sr)[\W_]*(no\.?|num|number|names)?)$"
)
_CLASS = re.compile(
    r"(?i)(.*[\W_])?(labels?|class|target|cluster|species|category|group|type|digit|outcome|diagnosis|batch"
    r"|cultivar|gender|sex)"
    r"([\W_]*(id|no|code|label))?$"
)
_DATE = re.compile(r"(?i)(^|[\W_])(date|day|datum|fecha|datetime|timestamp|time|dob)($|[\W_])|_at$")
_YEAR = re.compile(r"(?i)(year|yr|jahr|année|año|ano)$")
_RATE = re.compile(
    r"(?i)((^|[\W_])(per|a|each)[\W_]|/ ?)day|\d(_[a-z]{1,2})?_at$"
)  # or a probe, as 1007_s_at
_EVENT = re.compile(
    r"(?i)(joined|born|hired|enrolled|admitted|discharged|created|updated|submitted|collected|sampled"
    r"|registered)([\W_]on)?$|(start|end|birth|recorded|submit|visit)date$"
)
_PERIOD = re.compile(r"(?i)(time[\W_]?)?(period|point)$|(month|quarter|week|wave|visit)$")
_ID_HINT = re.compile(
    r"(?!(?i:[abl]id|.*(acid|paid|lipid))$)([A-Z]{1,6}ID$|(?i:(seqn?|[a-z]id|\w*[\W_](no|nr|key)\.?)$))"
)
_CLASS_HINT = re.compile(r"(?i)(y|status|quality|result|response|grade|output|churn|survived|condition)$")
_VALUE = re.compile(
    r"(?i)(obs[\W_])?(values?|val|valeur|valor|wert|amount|measurement|result|reading|score|rating|response"
    r"|counts?|intensity|abundance|expression|concentration|estimate|npx|ct|cq|tpm|fpkm)$"
)
_VARIABLE = re.compile(
    r"(?i)(variable|var|indicator|measure|metric|parameter|feature|attribute|item|question|series|analyte|gene"
    r"|protein|metabolite|taxon|otu|element|assay|target|movie|product|key)([\W_]*(name|code|id))?$"
)
_FEATURE = re.compile(
    r"(?i)#?(variable|var|column|field|feature|item|question|gene|ensembl|probe|transcript|protein|peptide"
    r"|metabolite|compound|otu|asv|taxon|symbol|marker|channel|wording|units?)s?([\W_]*(name|code|id|symbol))?$"
)
_SPECTRAL_AXIS = re.compile(
    r"(?i)(wave[\W_]?(length|number)s?|raman[\W_]?shift|chemical[\W_]?shift|lambda|nm|ppm|cm-1|2[\W_]?theta)"
    r"([\W_].*)?$"
)
_FEATURE_DETAIL = re.compile(
    r"(?i)((gene|exon|transcript|tx|effective|eff|chrom|row|average|avg)[\W_]*)?"
    r"(chr|chrom|chromosome|start|end|stop|strand|length|width|pos|position|m/?z(min|max|med)?|mass|charge"
    r"|rt(min|max|med)?|retention[\W_]time|npeaks|gc([\W_]content)?|entrez.*|\w+[\W_]id|p[\W_]?val(ue)?|padj|fdr"
    r"|log2?[\W_]?(fc|fold[\W_]?change)|basemean)( ?[(\[].*[)\]])?$"
)


def names_id(name: str) -> bool:
    return bool(_ID.search(name))


def names_code(name: str) -> bool:
    """Whether whole numbers under this name identify something and measure nothing."""
    return names_id(name) or bool(_CODE.search(name))


def names_counter(name: str) -> bool:
    return bool(_COUNTER.match(name))


def names_class(name: str) -> bool:
    return bool(_CLASS.match(name))


def names_date(name: str) -> bool:
    return bool(_DATE.search(name))


def names_year(name: str) -> bool:
    return bool(_YEAR.match(name))


def names_time(name: str) -> bool:
    return names_year(name) or bool(_PERIOD.match(name)) or (names_date(name) and not names_rate(name))


def names_rate(name: str) -> bool:
    """Whether a name only looks like that of a date, as "steps per day" does."""
    return bool(_RATE.search(name))


def names_event(name: str) -> bool:
    return bool(_EVENT.match(name))


def hints_id(name: str) -> bool:
    """Weaker than `names_id`: the values must bear it out."""
    return bool(_ID_HINT.match(name))


def hints_class(name: str) -> bool:
    return bool(_CLASS_HINT.match(name))


def names_value(name: str) -> bool:
    """Whether this could be the one column of values in a long table."""
    return bool(_VALUE.match(name))


def names_variable(name: str) -> bool:
    """Whether this could be the column of a long table that says what was measured."""
    return bool(_VARIABLE.match(name))


def names_feature(name: str) -> bool:
    """Whether a table with this column lists features, as a codebook does, and not samples."""
    return bool(_FEATURE.match(name))


def names_spectral_axis(name: str) -> bool:
    return bool(_SPECTRAL_AXIS.match(name))


def names_feature_detail(name: str) -> bool:
    """Whether, among columns of samples, this one describes the features."""
    return bool(_FEATURE_DETAIL.match(name))
