//! What a layer was told to do, applied to one request.

use std::{
    fmt::Write,
    sync::{Arc, LazyLock},
    time::Duration,
};

use http::{HeaderMap, HeaderName, HeaderValue, Response, request::Parts};

use super::{AddressRule, Field, FieldValue, HeaderMode, KeyError, Refusal};
use crate::{AsyncLimiter, Decision, Key, KeyId};

type Hook<R> = Arc<dyn Fn(&Parts) -> R + Send + Sync>;
type HookOn<T, R> = Arc<dyn Fn(&Parts, &T) -> R + Send + Sync>;

#[derive(Clone)]
pub(super) struct Rules {
    pub(super) choice: Choice,
    pub(super) skip: Option<Hook<bool>>,
    pub(super) key: KeySource,
    pub(super) addresses: AddressRule,
    pub(super) cost: Option<Hook<u64>>,
    pub(super) mode: HeaderMode,
    /// By [`Field`]. `None` leaves it out.
    pub(super) names: [Option<HeaderName>; Field::ALL.len()],
    pub(super) respond: Option<HookOn<Refusal, Response<String>>>,
    pub(super) observe: Option<HookOn<Decision, ()>>,
    pub(super) dry_run: bool,
}

#[derive(Clone)]
pub(super) enum Choice {
    Always(AsyncLimiter),
    By(Hook<Option<AsyncLimiter>>),
}

#[derive(Clone)]
pub(super) enum KeySource {
    Address,
    Header(HeaderName),
    By(Hook<Option<KeyId<'static>>>),
}

/// What becomes of a request.
pub(super) enum Ruling {
    Pass { delay: Duration, fields: Fields },
    Answer(Box<Response<String>>),
}

impl Ruling {
    pub(super) const UNTOUCHED: Self =
        Self::Pass { delay: Duration::ZERO, fields: Fields(Vec::new()) };
}

impl Rules {
    pub(super) fn new(choice: Choice) -> Self {
        // A name made from a static string is cloned without counting references.
        static NAMES: LazyLock<[String; Field::ALL.len()]> =
            LazyLock::new(|| Field::ALL.map(|field| field.name().to_ascii_lowercase()));
        Self {
            choice,
            skip: None,
            key: KeySource::Address,
            addresses: AddressRule::new(),
            cost: None,
            mode: HeaderMode::default(),
            names: NAMES.each_ref().map(|name| Some(HeaderName::from_static(name))),
            respond: None,
            observe: None,
            dry_run: false,
        }
    }

    #[inline(always)]
    pub(super) fn key<'a>(&self, request: &'a Parts) -> Result<KeyId<'a>, KeyError> {
        match &self.key {
            KeySource::Address => Ok(self.addresses.client(request)?.into()),
            KeySource::Header(name) => {
                // Of two values, the application might verify one while we charged the other.
                let mut values = request.headers.get_all(name).into_iter();
                let only = values.next().filter(|only| !only.is_empty() && values.next().is_none());
                let text = only.and_then(|value| str::from_utf8(value.as_bytes()).ok());
                text.map(str::id).ok_or_else(|| KeyError::Header(name.clone()))
            }
            KeySource::By(key) => key(request).ok_or(KeyError::NotFound),
        }
    }

    #[inline]
    pub(super) fn cost(&self, request: &Parts) -> u64 {
        self.cost.as_ref().map_or(1, |cost| cost(request))
    }

    #[inline(always)]
    pub(super) fn rule(&self, request: &Parts, limiter: &str, decision: &Decision) -> Ruling {
        if let Some(observe) = &self.observe {
            observe(request, decision);
        }
        if !decision.is_allowed() {
            self.refuse(request, limiter, &Refusal::Limited(*decision))
        } else if self.dry_run {
            Ruling::UNTOUCHED
        } else {
            Ruling::Pass { delay: decision.delay(), fields: self.fields(limiter, decision) }
        }
    }

    pub(super) fn refuse(&self, request: &Parts, limiter: &str, refusal: &Refusal) -> Ruling {
        if let Refusal::NoKey(error @ KeyError::NoPeerAddress) = refusal {
            tracing::error!(limiter, %error, "cannot rate limit");
        }
        if self.dry_run {
            // A header or a closure may key by a secret, so only an address is logged.
            let client = self.addresses.client(request).ok().map(tracing::field::display);
            let (status, path) = (refusal.status().as_u16(), request.uri.path());
            tracing::info!(limiter, client, path, status, %refusal, "dry run: would refuse");
            return Ruling::UNTOUCHED;
        }
        let respond = self.respond.as_ref();
        let mut response = respond.map_or_else(|| refusal.response(), |it| it(request, refusal));
        if let Refusal::Limited(decision) = refusal {
            self.fields(limiter, decision).add_to(response.headers_mut());
        }
        Ruling::Answer(Box::new(response))
    }

    #[inline(always)]
    fn fields(&self, limiter: &str, decision: &Decision) -> Fields {
        if self.mode == HeaderMode::None {
            return Fields::default();
        }
        let mut fields = Vec::with_capacity(4);
        self.mode.fields(
            limiter,
            decision,
            #[inline(always)]
            |field, value| {
                if let Some(name) = &self.names[field as usize] {
                    fields.push((name.clone(), header_value(value)));
                }
            },
        );
        Fields(fields)
    }
}

/// Fields that wait for the handler's response.
#[derive(Default)]
pub(super) struct Fields(Vec<(HeaderName, HeaderValue)>);

impl Fields {
    /// A field that is there already stays: it may be an inner layer's, on its own refusal.
    #[inline]
    pub(super) fn add_to(self, headers: &mut HeaderMap) {
        for (name, value) in self.0 {
            headers.entry(name).or_insert(value);
        }
    }
}

#[inline(always)]
fn header_value(value: FieldValue<'_>) -> HeaderValue {
    // A value that borrows from static text needs no allocation, and most counts are small.
    static DIGITS: LazyLock<String> =
        LazyLock::new(|| (0..10_000).map(|n| format!("{n:04}")).collect());
    match value {
        FieldValue::Number(small @ ..10_000) => {
            let (end, digits) = (4 * (small as usize + 1), small.max(1).ilog10() as usize + 1);
            Ok(HeaderValue::from_static(&DIGITS[end - digits..end]))
        }
        FieldValue::Number(number) => HeaderValue::from_str(itoa::Buffer::new().format(number)),
        FieldValue::List(list) => {
            let mut text = String::with_capacity(128);
            write!(text, "{list}").expect("a string takes any write");
            HeaderValue::from_str(&text)
        }
    }
    .expect("field values are printable ASCII")
}
