//! Which servers' certificates are accepted under each `sslmode`.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::ext::pkix::SubjectAltName;

use crate::tls::{self, Trust};

/// As `psql` names them, from the least strict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    /// Also `require`. Unlike in `psql`, both check the name in a certificate from an authority.
    VerifyCa,
    VerifyFull,
}

impl Mode {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "disable" => Self::Disable,
            "allow" => Self::Allow,
            "prefer" => Self::Prefer,
            "require" | "verify-ca" => Self::VerifyCa,
            "verify-full" => Self::VerifyFull,
            _ => return None,
        })
    }
}

/// `roots` and `identity` are files: `sslrootcert`, and `sslcert` with `sslkey`.
pub(super) fn settings(
    mode: Mode,
    roots: Option<&str>,
    identity: Option<(&str, &str)>,
) -> Result<ClientConfig, String> {
    let problem = |option: &str, file: &str, cause: &dyn std::fmt::Display| {
        format!("cannot use {option} {file}: {cause}")
    };
    let (trust, pinned) = match roots {
        _ if mode < Mode::VerifyCa => (None, Vec::new()),
        None | Some("system") => (Some(Trust::System), Vec::new()),
        Some(file) => {
            let pem = std::fs::read(file).map_err(|cause| problem("sslrootcert", file, &cause))?;
            let trust =
                Trust::from_pem(&pem).map_err(|cause| problem("sslrootcert", file, &cause))?;
            (
                Some(trust),
                CertificateDer::pem_slice_iter(&pem).flatten().collect(),
            )
        }
    };
    let failed = |error: Error| format!("cannot set up TLS: {error}");
    let verifier = Verifier {
        authorities: trust
            .map(|trust| trust.verifier())
            .transpose()
            .map_err(failed)?,
        pinned,
        checks_pinned_name: mode == Mode::VerifyFull,
        algorithms: tls::provider().signature_verification_algorithms,
    };
    let builder = tls::builder()
        .map_err(failed)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut settings = match identity.filter(|_| mode != Mode::Disable) {
        None => builder.with_no_client_auth(),
        Some((certificate, key)) => {
            let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
            let chain = chain.map_err(|cause| problem("sslcert", certificate, &cause))?;
            let key = PrivateKeyDer::from_pem_file(key)
                .map_err(|cause| problem("sslkey", key, &cause))?;
            builder.with_client_auth_cert(chain, key).map_err(failed)?
        }
    };
    // `sslnegotiation=direct` needs it.
    settings.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(settings)
}

#[derive(Debug)]
struct Verifier {
    /// `None` if any certificate will do.
    authorities: Option<Arc<dyn ServerCertVerifier>>,
    /// The certificates in `sslrootcert`. A self-signed one, made as PostgreSQL's manual says, is
    /// an authority's and names its host the old way, so the usual checks refuse it.
    pinned: Vec<CertificateDer<'static>>,
    checks_pinned_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn check_pinned(
        &self,
        der: &CertificateDer<'_>,
        name: &ServerName<'_>,
        now: UnixTime,
    ) -> Result<(), Error> {
        let certificate = Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)?;
        let certificate = certificate.tbs_certificate;
        if now.as_secs() < certificate.validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet.into());
        }
        if now.as_secs() > certificate.validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired.into());
        }
        let common_name = format!("CN={}", name.to_str());
        let has_common_name = matches!(certificate.get::<SubjectAltName>(), Ok(None))
            && (certificate.subject.0.iter())
                .any(|part| part.to_string().eq_ignore_ascii_case(&common_name));
        if !self.checks_pinned_name || has_common_name {
            return Ok(());
        }
        verify_server_name(&ParsedCertificate::try_from(der)?, name)
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match &self.authorities {
            None => {}
            Some(_) if self.pinned.contains(certificate) => {
                self.check_pinned(certificate, name, now)?
            }
            Some(authorities) => {
                return authorities.verify_server_cert(certificate, intermediates, name, ocsp, now);
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
