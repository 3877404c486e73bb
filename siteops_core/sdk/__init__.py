"""All that a provider plugin may import. `X as X` marks a name as public."""

# ruff: noqa: I001
from siteops_core.sdk.connection import (
    Cancelled as Cancelled,
    Chunk as Chunk,
    Finished as Finished,
    RemoteProcess as RemoteProcess,
    SiteConnection as SiteConnection,
    SiteError as SiteError,
    Step as Step,
    StepFailed as StepFailed,
)
from siteops_core.sdk.drivers import Driver as Driver, Values as Values, ability as ability
from siteops_core.sdk.errors import (
    CredentialsRefused as CredentialsRefused,
    NotSupported as NotSupported,
    OutcomeUnknown as OutcomeUnknown,
    ProviderError as ProviderError,
    RateLimited as RateLimited,
    VendorRefused as VendorRefused,
    VendorUnavailable as VendorUnavailable,
)
from siteops_core.sdk.extensions import (
    ActivityEntry as ActivityEntry,
    Alert as Alert,
    Call as Call,
    DoctorCheck as DoctorCheck,
    Event as Event,
    HealthCheck as HealthCheck,
    PeriodicTask as PeriodicTask,
    Refusal as Refusal,
    Route as Route,
    SiteOperation as SiteOperation,
    Update as Update,
    UpdateStep as UpdateStep,
)
from siteops_core.sdk.fleet import (
    Component as Component,
    Environment as Environment,
    Site as Site,
    SiteOps as SiteOps,
    SiteSession as SiteSession,
)
from siteops_core.sdk.hooks import hookimpl as hookimpl
from siteops_core.sdk.http import HttpClient as HttpClient, Reply as Reply
from siteops_core.sdk.remembering import remembered as remembered
from siteops_core.sdk.state import MemoryState as MemoryState, State as State

# Hosting, analytics and marketplaces
from siteops_core.sdk.analytics import (
    AnalyticsService as AnalyticsService,
    Days as Days,
    Grouping as Grouping,
    Ranked as Ranked,
    Sharing as Sharing,
    TrackedSite as TrackedSite,
    Traffic as Traffic,
)
from siteops_core.sdk.marketplace import ItemType as ItemType, Purchase as Purchase, Shop as Shop
from siteops_core.sdk.hosting import (
    Hosting as Hosting,
    Hostname as Hostname,
    Login as Login,
    Progress as Progress,
    RemoteEnvironment as RemoteEnvironment,
    RemoteSite as RemoteSite,
    SiteOrder as SiteOrder,
    Stage as Stage,
    VerificationRecord as VerificationRecord,
)

# Domains and mail
from siteops_core.sdk.dns import (
    Dns as Dns,
    RecordChange as RecordChange,
    RecordSet as RecordSet,
    Zone as Zone,
    quote_txt as quote_txt,
    split_value as split_value,
    standard_value as standard_value,
    unquote_txt as unquote_txt,
)
from siteops_core.sdk.forwarding import CATCH_ALL as CATCH_ALL, Alias as Alias, Forwarding as Forwarding
from siteops_core.sdk.mail import (
    EventSearch as EventSearch,
    MailDomain as MailDomain,
    MailEvents as MailEvents,
    MailRecord as MailRecord,
)
from siteops_core.sdk.sending import (
    MailCounts as MailCounts,
    Sending as Sending,
    SmtpServer as SmtpServer,
    SuppressionList as SuppressionList,
)
from siteops_core.sdk.registrar import (
    Contact as Contact,
    RegisteredDomain as RegisteredDomain,
    Registrar as Registrar,
    Registration as Registration,
)

# Security
from siteops_core.sdk.advisories import (
    Advisory as Advisory,
    AdvisoryFeed as AdvisoryFeed,
    AffectedRange as AffectedRange,
)
from siteops_core.sdk.inbox import Inbox as Inbox, IncomingMail as IncomingMail
from siteops_core.sdk.web_risk import Listing as Listing, ThreatLists as ThreatLists
from siteops_core.sdk.wordfence_format import read_wordfence_feed as read_wordfence_feed

# Payments
from siteops_core.sdk.payments import (
    MethodKind as MethodKind,
    MethodSetup as MethodSetup,
    Payment as Payment,
    PaymentMethod as PaymentMethod,
    PaymentNews as PaymentNews,
    PaymentOrder as PaymentOrder,
    PaymentRefund as PaymentRefund,
    Payments as Payments,
    PaymentState as PaymentState,
    SetupState as SetupState,
)

# Alerts
from siteops_core.sdk.channels import Channels as Channels, Notice as Notice, Post as Post
