//! From a URL and settings to a client and a prefix. No error here quotes either.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreScheme};
use url::Url;

/// A setting's value that is shorter than this is no secret, and would match ordinary words.
const SHORTEST_SECRET_BYTES: usize = 4;

/// A URL that names a prefix in a cloud which this build can reach.
pub(crate) struct Address {
    url: Url,
    cloud: Cloud,
}

struct Cloud {
    /// How the names of its environment variables start.
    variables: &'static [&'static str],
    is_setting: fn(&str) -> bool,
}

impl Address {
    pub(crate) fn parse(url: &str) -> io::Result<Self> {
        let url = Url::parse(url).map_err(|why| invalid(format!("it is not a URL: {why}")))?;
        // Azure writes its container where other URLs have a user.
        let has_user =
            !url.username().is_empty() && !matches!(url.scheme(), "abfs" | "abfss" | "az");
        if has_user || url.password().is_some() || url.query().is_some() || url.fragment().is_some()
        {
            return Err(invalid(
                "the URL has a user, a password, `?` or `#`; credentials belong in the environment",
            ));
        }
        let scheme = ObjectStoreScheme::parse(&url).ok().filter(|_| url.port().is_none());
        let cloud = Cloud::of(scheme.map(|(scheme, _)| scheme))?;
        Ok(Self { url, cloud })
    }

    /// The cloud's own variables. `object_store` would also take one that is just called `TOKEN`.
    pub(crate) fn environment(&self) -> Vec<(String, String)> {
        let all = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        all.filter(|(name, _)| self.cloud.variables.iter().any(|it| name.starts_with(it)))
            .filter(|(name, _)| self.is_setting(name))
            .collect()
    }

    /// Builds the client, which sends nothing yet.
    pub(crate) fn connect(
        &self,
        settings: &[(String, String)],
    ) -> io::Result<(Arc<dyn ObjectStore>, Path)> {
        // An unknown setting is refused. `object_store` would ignore it, and a misspelt endpoint
        // would then send the saves elsewhere.
        if let Some(at) = settings.iter().position(|(name, _)| !self.is_setting(name)) {
            return Err(invalid(format!("the name of setting number {} is not known", at + 1)));
        }
        match object_store::parse_url_opts(&self.url, settings.iter().cloned()) {
            Ok((store, prefix)) => Ok((store.into(), prefix)),
            Err(error) => {
                let values = settings.iter().map(|(_, value)| value.trim());
                let secrets = values.filter(|value| value.len() >= SHORTEST_SECRET_BYTES);
                Err(invalid(secrets.fold(error.to_string(), |text, it| text.replace(it, "…"))))
            }
        }
    }

    fn is_setting(&self, name: &str) -> bool {
        (self.cloud.is_setting)(&name.to_ascii_lowercase())
    }
}

impl Cloud {
    fn of(scheme: Option<ObjectStoreScheme>) -> io::Result<Self> {
        match scheme {
            #[cfg(feature = "s3")]
            Some(ObjectStoreScheme::AmazonS3) => Ok(Self {
                variables: &["AWS_"],
                is_setting: |name| name.parse::<object_store::aws::AmazonS3ConfigKey>().is_ok(),
            }),
            #[cfg(feature = "gcs")]
            Some(ObjectStoreScheme::GoogleCloudStorage) => Ok(Self {
                variables: &["GOOGLE_", "SERVICE_ACCOUNT"],
                is_setting: |name| name.parse::<object_store::gcp::GoogleConfigKey>().is_ok(),
            }),
            #[cfg(feature = "azure")]
            Some(ObjectStoreScheme::MicrosoftAzure) => Ok(Self {
                variables: &["AZURE_", "IDENTITY_ENDPOINT"],
                is_setting: |name| name.parse::<object_store::azure::AzureConfigKey>().is_ok(),
            }),
            _ => Err(invalid(
                "the URL must be s3://bucket/prefix, gs://… or az://…, with the cargo feature `s3`, \
                 `gcs` or `azure`; a server of your own goes in AWS_ENDPOINT",
            )),
        }
    }
}

/// A prefix as a program gives it, such as `worlds/42`.
pub(crate) fn parse_prefix(prefix: &str) -> io::Result<Path> {
    Path::parse(prefix)
        .map_err(|_| invalid("the prefix has an empty part, `.`, `..` or a control character"))
}

fn invalid(why: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, format!("the bucket cannot be opened: {why}"))
}
