use std::{
    fmt,
    future::poll_fn,
    mem,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use http::{Request, Response, request::Parts};
use pin_project_lite::pin_project;
use tower_service::Service;

use super::{
    Refusal,
    rules::{Choice, Fields, Rules, Ruling},
};
use crate::{AsyncLimiter, KeyId};

/// The service that a [`RateLimitLayer`](super::RateLimitLayer) puts around another.
#[derive(Clone)]
pub struct RateLimit<S> {
    inner: S,
    rules: Arc<Rules>,
}

/// How far a request gets without waiting.
enum Step {
    Ruled(Ruling),
    Ask { limiter: AsyncLimiter, key: KeyId<'static>, cost: u64 },
}

impl<S> RateLimit<S> {
    pub(super) fn new(inner: S, rules: Arc<Rules>) -> Self {
        Self { inner, rules }
    }
}

impl<S, In, Out> Service<Request<In>> for RateLimit<S>
where
    S: Service<Request<In>, Response = Response<Out>, Future: Send> + Clone + Send + 'static,
    In: Send + 'static,
    Out: From<String>,
{
    type Response = Response<Out>;
    type Error = S::Error;
    type Future = ResponseFuture<S::Future>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    #[inline]
    fn call(&mut self, request: Request<In>) -> Self::Future {
        let (request, body) = request.into_parts();
        let stage = match begin(&self.rules, &request) {
            Step::Ruled(Ruling::Pass { delay, fields }) if delay.is_zero() => Stage::Passed {
                future: self.inner.call(Request::from_parts(request, body)),
                fields,
            },
            Step::Ruled(Ruling::Answer(response)) => Stage::Answered { response: Some(response) },
            step => {
                // The service that was polled ready must be the one that is called.
                let unready = self.inner.clone();
                let mut inner = mem::replace(&mut self.inner, unready);
                let rules = self.rules.clone();
                let future = Box::pin(async move {
                    let (delay, fields) = match finish(&rules, &request, step).await {
                        Ruling::Answer(response) => return Ok(response.map(Out::from)),
                        Ruling::Pass { delay, fields } => (delay, fields),
                    };
                    if !delay.is_zero() {
                        // A ready service may hold a permit, which other clients need meanwhile.
                        inner = inner.clone();
                        tokio::time::sleep(delay).await;
                        poll_fn(|context| inner.poll_ready(context)).await?;
                    }
                    let mut response = inner.call(Request::from_parts(request, body)).await?;
                    fields.add_to(response.headers_mut());
                    Ok(response)
                });
                Stage::Waiting { future }
            }
        };
        ResponseFuture { stage }
    }
}

impl<S: fmt::Debug> fmt::Debug for RateLimit<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RateLimit").field("inner", &self.inner).finish_non_exhaustive()
    }
}

#[inline(always)]
fn begin(rules: &Rules, request: &Parts) -> Step {
    if rules.skip.as_ref().is_some_and(|skip| skip(request)) {
        return Step::Ruled(Ruling::UNTOUCHED);
    }
    let chosen;
    let limiter = match &rules.choice {
        Choice::Always(limiter) => limiter,
        Choice::By(choose) => {
            chosen = choose(request);
            let Some(limiter) = &chosen else { return Step::Ruled(Ruling::UNTOUCHED) };
            limiter
        }
    };
    let key = match rules.key(request) {
        Ok(key) => key,
        Err(error) => {
            return Step::Ruled(rules.refuse(request, limiter.name(), &Refusal::NoKey(error)));
        }
    };
    let cost = rules.cost(request);
    match limiter.in_memory() {
        Some(local) => {
            Step::Ruled(rules.rule(request, local.name(), &local.check_cost(&key, cost)))
        }
        None => Step::Ask { limiter: limiter.clone(), key: key.into_owned(), cost },
    }
}

/// Waits for the store.
async fn finish(rules: &Rules, request: &Parts, step: Step) -> Ruling {
    match step {
        Step::Ruled(ruling) => ruling,
        Step::Ask { limiter, key, cost } => match limiter.check_cost(&key, cost).await {
            Ok(decision) => rules.rule(request, limiter.name(), &decision),
            Err(error) => rules.refuse(request, limiter.name(), &Refusal::Unavailable(error)),
        },
    }
}

pin_project! {
    /// The response of a [`RateLimit`].
    pub struct ResponseFuture<F: Future> {
        #[pin]
        stage: Stage<F>,
    }
}

pin_project! {
    #[project = PinnedStage]
    enum Stage<F: Future> {
        Passed { #[pin] future: F, fields: Fields },
        Answered { response: Option<Box<Response<String>>> },
        Waiting { future: Pin<Box<dyn Future<Output = F::Output> + Send>> },
    }
}

impl<F, Out, E> Future for ResponseFuture<F>
where
    F: Future<Output = Result<Response<Out>, E>>,
    Out: From<String>,
{
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        match self.project().stage.project() {
            PinnedStage::Passed { future, fields } => {
                let mut response = ready!(future.poll(context))?;
                mem::take(fields).add_to(response.headers_mut());
                Poll::Ready(Ok(response))
            }
            PinnedStage::Answered { response } => {
                let response = response.take().expect("a finished future is not polled again");
                Poll::Ready(Ok(response.map(Out::from)))
            }
            PinnedStage::Waiting { future } => future.as_mut().poll(context),
        }
    }
}
