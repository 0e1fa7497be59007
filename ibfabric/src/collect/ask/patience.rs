//! How often a request is sent before its device counts as silent.

/// Each attempt that is lost costs a timeout, so patience grows with the odds that silence is loss.
///
/// A question gets what its collector asks for or what its route calls for, whichever is more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::collect) enum Patience {
    /// Silence may well be the answer.
    Usual,
    /// It failed for a reason that is likely to last, such as a refusal.
    SecondTry,
    /// Something should answer: a link is up, or the device has answered another question.
    Expected,
    /// It goes by LID in a fabric that loses requests, and so may cross the faulty cable.
    MaybeLossy,
    /// Its route is known to lose requests, or discovery cannot do without it. A route that answers
    /// half the time fails 27 attempts once in 10^8.
    Utmost,
}

impl Patience {
    /// As a multiple of the client's attempts, which are 3 by default.
    pub(in crate::collect) fn factor(self) -> u8 {
        match self {
            Self::Usual => 1,
            Self::SecondTry => 2,
            Self::Expected => 3,
            Self::MaybeLossy => 5,
            Self::Utmost => 9,
        }
    }

    #[inline]
    pub(in crate::collect) fn attempts(self, usual_attempts: u8) -> u8 {
        usual_attempts.saturating_mul(self.factor())
    }
}
