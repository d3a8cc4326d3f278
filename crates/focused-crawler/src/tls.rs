//! TLS settings, for pages and for the database.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};
use rustls_platform_verifier::BuilderVerifierExt;

/// Whose certificates are believed.
#[derive(Debug, Clone)]
pub(crate) enum Trust {
    /// The authorities that the system knows.
    System,
    Only(Arc<RootCertStore>),
}

impl Trust {
    /// For a client that will never use TLS, and so need not load the system's certificates.
    pub fn nobody() -> Self {
        Self::Only(Arc::new(RootCertStore::empty()))
    }

    pub fn from_pem(pem: &[u8]) -> Result<Self, String> {
        let mut roots = RootCertStore::empty();
        for certificate in CertificateDer::pem_slice_iter(pem) {
            let certificate = certificate.map_err(|error| error.to_string())?;
            roots.add(certificate).map_err(|error| error.to_string())?;
        }
        if roots.is_empty() {
            return Err("expected certificates in PEM form".to_owned());
        }
        Ok(Self::Only(Arc::new(roots)))
    }

    pub fn client_settings(&self) -> Result<ClientConfig, rustls::Error> {
        let builder = match self {
            Self::System => builder()?.with_platform_verifier()?,
            Self::Only(roots) => builder()?.with_root_certificates(Arc::clone(roots)),
        };
        Ok(builder.with_no_client_auth())
    }

    #[cfg(feature = "postgres")]
    pub fn verifier(
        &self,
    ) -> Result<Arc<dyn rustls::client::danger::ServerCertVerifier>, rustls::Error> {
        use rustls::client::WebPkiServerVerifier;
        Ok(match self {
            Self::System => Arc::new(rustls_platform_verifier::Verifier::new(provider())?),
            Self::Only(roots) => {
                WebPkiServerVerifier::builder_with_provider(Arc::clone(roots), provider())
                    .build()
                    .map_err(|error| rustls::Error::General(error.to_string()))?
            }
        })
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the alternative takes minutes to compile"
)]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(crate) fn builder() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()
}
