package account

// authorities are the names of the domain of Windows' service accounts, English first.
var authorities = []string{
	"NT AUTHORITY", "NT-AUTORITÄT", "AUTORITE NT", "AUTORITÉ NT", "AUTORIDADE NT", "ZARZĄDZANIE NT", "NT INSTANS", "NT-HALLINTA",
	"NT-MYNDIGHET",
}

// names lists what Windows calls each account and group, English first. A name is fixed when Windows or the domain is installed.
// The Chinese, Japanese, Korean, Arabic, Hebrew and Greek editions keep the English ones, and several others do for a domain's groups.
var names = map[string][]string{
	"S-1-1-0": {
		"Everyone", "Jeder", "Tout le monde", "Todos", "Все", "Wszyscy", "Iedereen", "Alla", "Alle", "Kaikki", "Mindenki", "Herkes",
	},
	"S-1-5-7": {
		"ANONYMOUS LOGON", "ANONYMOUS-ANMELDUNG", "ACCESSO ANONIMO", "LOGON ANÔNIMO", "АНОНИМНЫЙ ВХОД", "LOGOWANIE ANONIMOWE",
		"ANONIEME AANMELDING", "ANONYM INLOGGNING", "ANONYM LOGON", "ANONYM PÅLOGGING", "NÉVTELEN BEJELENTKEZÉS",
	},
	System: {"SYSTEM", "Système", "SISTEMA", "СИСТЕМА", "SYSTEEM"},
	LocalService: {
		"LOCAL SERVICE", "LOKALER DIENST", "SERVICE LOCAL", "SERVICIO LOCAL", "SERVIZIO LOCALE", "SERVIÇO LOCAL", "USŁUGA LOKALNA",
		"Lokale service", "Lokal tjänst", "LOKAL TJENESTE", "Paikallinen palvelu", "HELYI SZOLGÁLTATÁS",
	},
	NetworkService: {
		"NETWORK SERVICE", "NETZWERKDIENST", "SERVICE RÉSEAU", "Servicio de red", "SERVIZIO DI RETE", "SERVIÇO DE REDE", "USŁUGA SIECIOWA",
		"Netwerkservice", "Nätverkstjänst", "NETVÆRKSTJENESTE", "NETTVERKSTJENESTE", "Verkkopalvelu", "HÁLÓZATI SZOLGÁLTATÁS",
	},

	"S-1-5-32-544": {
		"Administrators", "Administratoren", "Administrateurs", "Administradores", "Администраторы", "Адміністратори", "Administratorzy",
		"Administratörer", "Administratorer", "Järjestelmänvalvojat", "Rendszergazdák",
	},
	"S-1-5-32-545": {
		"Users", "Benutzer", "Utilisateurs", "Usuarios", "Usuários", "Utilizadores", "Пользователи", "Użytkownicy", "Gebruikers",
		"Användare", "Brugere", "Brukere", "Käyttäjät", "Felhasználók",
	},
	"S-1-5-32-546": {
		"Guests", "Gäste", "Invités", "Invitados", "Convidados", "Гости", "Goście", "Gasten", "Gäster", "Gæster", "Gjester", "Vieraat",
		"Vendégek",
	},
	"S-1-5-32-551": {
		"Backup Operators", "Sicherungs-Operatoren", "Opérateurs de sauvegarde", "Operadores de copia de seguridad",
		"Operadores de cópia", "Operadores de cópia de segurança", "Операторы архива", "Operatorzy kopii zapasowych", "Back-upoperators",
		"Ansvariga för säkerhetskopiering", "Sikkerhedskopioperatører", "Sikkerhetskopioperatører", "Varmuuskopiointioperaattorit",
		"Biztonságimásolat-felelősök",
	},
	"S-1-5-32-555": {
		"Remote Desktop Users", "Remotedesktopbenutzer", "Utilisateurs du Bureau à distance", "Usuarios de escritorio remoto",
		"Utenti desktop remoto", "Usuários da área de trabalho remota", "Utilizadores do ambiente de trabalho remoto",
		"Пользователи удаленного рабочего стола", "Użytkownicy pulpitu zdalnego", "Externe bureaubladgebruikers",
		"Gebruikers van extern bureaublad", "Användare av fjärrskrivbord", "Brugere af Fjernskrivebord", "Brukere av eksternt skrivebord",
		"Etätyöpöydän käyttäjät", "Asztal távoli felhasználói",
	},
	"S-1-5-32-580": {
		"Remote Management Users", "Remoteverwaltungsbenutzer", "Utilisateurs de gestion à distance", "Usuarios de administración remota",
		"Utenti gestione remota", "Usuários de gerenciamento remoto", "Utilizadores de gestão remota",
		"Пользователи удаленного управления", "Użytkownicy zarządzania zdalnego", "Gebruikers van extern beheer",
	},

	AnyDomain + "500": {
		"Administrator", "Administrateur", "Administrador", "Администратор", "Адміністратор", "Administratör", "Järjestelmänvalvoja",
		"Rendszergazda",
	},
	AnyDomain + "501": {
		"Guest", "Gast", "Invité", "Invitado", "Convidado", "Гость", "Гість", "Gość", "Gäst", "Gæst", "Gjest", "Vieras", "Vendég",
	},
	AnyDomain + "502": {"krbtgt"},
	AnyDomain + "503": {"DefaultAccount", "Konto domyślne", "Oletustili"},
	AnyDomain + "504": {"WDAGUtilityAccount"},
	AnyDomain + "512": {
		"Domain Admins", "Domänen-Admins", "Admins du domaine", "Administrateurs du domaine", "Admins. del dominio",
		"Administradores del dominio", "Admins. do domínio", "Administradores do domínio", "Администраторы домена",
		"Administratorzy domeny", "Domeinadministrators", "Domänadministratörer", "Tartománygazdák",
	},
	AnyDomain + "513": {
		"Domain Users", "Domänen-Benutzer", "Utilisateurs du domaine", "Usuarios del dominio", "Usuários do domínio",
		"Utilizadores do domínio", "Пользователи домена", "Użytkownicy domeny", "Domeingebruikers", "Domänanvändare",
		"Tartományfelhasználók",
	},
	AnyDomain + "515": {
		"Domain Computers", "Domänencomputer", "Ordinateurs du domaine", "Equipos del dominio", "Computer del dominio",
		"Computadores do domínio", "Компьютеры домена", "Komputery domeny", "Domeincomputers", "Domändatorer", "Tartományi számítógépek",
	},
	AnyDomain + "516": {
		"Domain Controllers", "Domänencontroller", "Contrôleurs de domaine", "Controladores de dominio", "Controller di dominio",
		"Controladores de domínio", "Контроллеры домена", "Kontrolery domeny", "Domeincontrollers", "Domänkontrollanter",
		"Tartományvezérlők",
	},
	AnyDomain + "518": {
		"Schema Admins", "Schema-Admins", "Administrateurs du schéma", "Administradores de esquema", "Администраторы схемы",
		"Administratorzy schematu", "Schema-administrators", "Schemaadministratörer", "Sémagazdák",
	},
	AnyDomain + "519": {
		"Enterprise Admins", "Organisations-Admins", "Administrateurs de l'entreprise", "Administrateurs de l’entreprise",
		"Administradores de empresas", "Administradores de empresa", "Администраторы предприятия", "Administratorzy przedsiębiorstwa",
		"Ondernemingsadministrators", "Företagsadministratörer", "Vállalati rendszergazdák",
	},
}
